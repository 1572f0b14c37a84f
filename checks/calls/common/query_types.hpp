#pragma once

#include <cstddef>
#include <string_view>

#include "common/api/opencl.hpp"

namespace clvet::checks {

struct QueryType {
  std::string_view name;
  size_t size = 0;
};

/// Returns the type of a core query's value. Its size is 0 for text, for lists, and for names outside the core.
QueryType type_of_query(cl_uint name);

}  // namespace clvet::checks
