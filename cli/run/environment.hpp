// The variables that put the layer into a program and its descendants.
#pragma once

#include <map>
#include <string>

namespace clvet::cli {

/// Changes to an environment. An empty value removes the variable.
using Variables = std::map<std::string, std::string>;

/// All three ways in, on top of what the user has set. Throws Misuse when the layer cannot be loaded.
Variables injection_variables();

/// The file that `libOpenCL.so.1` stands for outside clvet; empty when the machine has no loader.
std::string system_loader();

void set_variables(const Variables& variables);

}  // namespace clvet::cli
