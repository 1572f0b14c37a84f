// Gives the arguments and the headers that make Clang read OpenCL C for a device.
#pragma once

#include <string>
#include <vector>

#include "compiler/opencl_c/frontend/header_search.hpp"
#include "compiler/opencl_c/frontend/unit_options.hpp"

namespace clvet::compiler {

/// `language` is spelled as in __OPENCL_C_VERSION__.
std::vector<std::string> clang_arguments(const UnitOptions& options, const DeviceFacts& device, uint32_t language,
                                         const SearchOrder& order);

/// Adds the headers that those arguments name.
void add_compilers_files(UnitFiles& files, const UnitOptions& options, const DeviceFacts& device, uint32_t language,
                         const Inquiry& inquiry);

}  // namespace clvet::compiler
