#include "checks/calls/common/rule.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::kernel_arg_unset {
namespace {

constexpr Rule kAllSet{"clEnqueueNDRangeKernel clEnqueueTask", CL_INVALID_KERNEL_ARGS,
                       "every argument must be set before a launch"};

Finding& report_unset(const Kernel& kernel, const std::vector<size_t>& unset, Findings& out) {
  const size_t first = unset.front();
  Finding& finding =
      out.add("kernel '{}' is launched, but {} was never set", *kernel.name, kernel.describe_argument(first));
  finding.detail("the kernel has {}, and {} set", counted(kernel.parameter_count, "parameter"),
                 kernel.parameter_count - unset.size());
  bool some_failed = false;
  for (const size_t index : unset) {
    const ArgumentHistory& argument = kernel.history[index];
    if (index != first) finding.detail("{} was never set either", kernel.describe_argument(index));
    if (argument.failed_status == CL_SUCCESS) continue;
    some_failed = true;
    finding.detail("setting argument {} failed with {}", index, describe_error(argument.failed_status))
        .see_failure("failed", argument.failed_stack);
  }
  if (const Parameter* parameter = kernel.parameter(first)) finding.in_kernel(kernel, parameter->span, "never set");
  cite(finding, kAllSet).in_kernel(kernel).about(kernel);
  if (some_failed) {
    finding.advise("repair the clSetKernelArg call that failed");
  } else {
    finding.advise("call clSetKernelArg with index {} before the launch; indices count from 0", first);
  }
  return finding;
}

void on_command(const Command& command, const State&, Findings& out) {
  if (!command.launch) return;
  const Kernel& kernel = *command.launch->kernel;
  std::vector<size_t> unset;
  for (size_t index = 0; index < kernel.parameter_count; ++index) {
    if (command.launch->arguments()[index].kind == KernelArgument::Kind::unset) unset.push_back(index);
  }
  if (!unset.empty()) report_unset(kernel, unset, out).refuses_call(CL_INVALID_KERNEL_ARGS);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::kernel_arg_unset
