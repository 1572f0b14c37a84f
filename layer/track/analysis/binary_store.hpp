// Leads from a program binary back to its source, for applications that cache binaries.
#pragma once

#include <memory>
#include <string_view>

#include "layer/track/analysis/analysis.hpp"

namespace clvet {

void remember_binary(std::string_view binary, const Sources& sources);

/// Returns null when clvet never saw this binary made, in this run or an earlier one.
std::shared_ptr<const Sources> recall_binary(std::string_view binary);

}  // namespace clvet
