#include "cli/support/variables.hpp"

#include <cstdlib>

namespace clvet::cli {

void set_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) {
    if (value.empty()) {
      unsetenv(name.c_str());
    } else {
      setenv(name.c_str(), value.c_str(), 1);
    }
  }
}

}  // namespace clvet::cli
