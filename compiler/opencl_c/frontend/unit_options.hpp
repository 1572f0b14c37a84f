// Turns the options of a build, with those of the driver's environment, into what Clang needs.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/kernel/build_inputs.hpp"
#include "compiler/opencl_c/frontend/inquiry.hpp"

namespace clvet::compiler {

struct UnitOptions {
  uint32_t language = 0;     // It is spelled as in __OPENCL_C_VERSION__, and is 0 when the driver chooses.
  std::string cxx_standard;  // This is the value of -cl-std if the source is C++ for OpenCL.
  std::string directives;    // These do what -D, -U and -include do.
  std::vector<std::string> include_folders;
  std::vector<std::string> clang_arguments;
  /// Drivers differ on the quotes in a -D, and on whether it replaces a macro of their own. Each macro of a -D has here
  /// the text of the question that would settle both.
  std::map<std::string, std::string> questions;
  std::set<std::string> quoted_macros;
};

/// An option or a language that clvet does not know becomes an obstacle.
UnitOptions read_options(const TranslationUnit& unit, Inquiry& inquiry);

}  // namespace clvet::compiler
