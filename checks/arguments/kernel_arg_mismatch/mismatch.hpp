#pragma once

#include "checks/check.hpp"

namespace clvet::checks::kernel_arg_mismatch {

/// Starts a finding such as "'n' (argument 2) of kernel 'sum' <what>", with the parameter underlined.
inline Finding& report_mismatch(const Kernel& kernel, cl_uint index, const std::string& what, Findings& out) {
  Finding& finding = out.add("{} of kernel '{}' {}", kernel.describe_argument(index), *kernel.name, what);
  if (const Parameter* parameter = kernel.parameter(index)) {
    finding.in_kernel(kernel, parameter->span).detail("it is declared as '{}'", parameter->declaration);
  }
  return finding.in_kernel(kernel).distinguish(std::to_string(index));
}

}  // namespace clvet::checks::kernel_arg_mismatch
