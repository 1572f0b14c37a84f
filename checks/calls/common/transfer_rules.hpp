// Commands on buffers and on images share these rules. Those that return a bool give false after a finding.
#pragma once

#include <string_view>

#include "checks/calls/common/rule.hpp"

namespace clvet::checks {

bool require_transfer_pointer(Findings& out, std::string_view name, const void* pointer);

/// Reports a region that is missing or has an element of 0.
bool check_region(Findings& out, const size_t* region);

bool check_map_flags(Findings& out, cl_map_flags flags);

/// `access` says what the host does, as a mapping's flags would.
void check_host_access(Findings& out, const Memory& memory, cl_map_flags access);

}  // namespace clvet::checks
