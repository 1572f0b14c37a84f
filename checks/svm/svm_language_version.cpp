#include "checks/check.hpp"

namespace clvet::checks::svm_language_version {
namespace {

bool is_opencl_c_1(const ProgramBuild& build) {
  if (!build.sources || !build.sources->units.front().il.empty()) return false;
  const std::string& options = build.sources->units.front().options;
  return options.find("-cl-std=") == std::string::npos || options.find("-cl-std=CL1") != std::string::npos;
}

void on_set(const call::SetKernelArgSVMPointer& call, const State& state, Findings& out) {
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  for (const ProgramBuild& build : kernel.program().builds) {
    if (call.arg_value == nullptr || !is_opencl_c_1(build)) continue;
    out.add("kernel '{}' gets an SVM pointer for {}, but was built as OpenCL C 1.x", *kernel.name,
            kernel.describe_argument(call.arg_index))
        .in_kernel(kernel)
        .detail("this is legal, but some drivers crash on it")
        .see("built", build.call_stack)
        .advise("build with -cl-std=CL{}", build.device->limits.version >= 300 ? "3.0" : "2.0");
    return;
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_set); }

}  // namespace clvet::checks::svm_language_version
