#pragma once

#include <map>
#include <string>

namespace clvet::cli {

/// Holds changes to an environment. An empty value removes the variable.
using Variables = std::map<std::string, std::string>;

void set_variables(const Variables& variables);

}  // namespace clvet::cli
