#include <algorithm>

#include "checks/check.hpp"

namespace clvet::checks::kernel_thread_race {
namespace {

void advise_own_kernels(Finding& finding, const Kernel& kernel) {
  finding.in_kernel(kernel)
      .about(kernel)
      .rule("a kernel object's arguments are shared by all threads that use it")
      .advise("give each thread its own kernel object, or hold one lock from the first argument until the enqueue");
}

void report_if_busy(const Kernel& kernel, std::string_view doing, Findings& out) {
  if (kernel.thread_in_call == 0 || kernel.thread_in_call == thread_number()) return;
  Finding& finding = out.add("thread {} {} kernel '{}' while thread {} is setting one of its arguments",
                             thread_number(), doing, *kernel.name, kernel.thread_in_call);
  advise_own_kernels(finding.see("the other thread", kernel.stack_in_call), kernel);
}

template <class Call>
void on_set(const Call& call, const State& state, Findings& out) {
  report_if_busy(*state.find<Kernel>(call.kernel), "sets an argument of", out);
}

void on_command(const Command& command, const State&, Findings& out) {
  if (!command.launch || command.is_recorded) return;
  const Kernel& kernel = *command.launch->kernel;
  report_if_busy(kernel, "launches", out);
  for (size_t index = 0; index < kernel.parameter_count; ++index) {
    const ArgumentHistory& argument = kernel.history[index];
    if (argument.displaced.empty()) continue;
    const auto own = std::ranges::find(argument.displaced, thread_number(), &ArgumentHistory::Displaced::thread);
    if (own == argument.displaced.end()) continue;
    Finding& finding = out.add("thread {} launches kernel '{}' with the value of {} that thread {} put over its own",
                               thread_number(), *kernel.name, kernel.describe_argument(index), argument.thread);
    advise_own_kernels(finding.see("set by this thread", own->call_stack)
                           .see("overwritten", kernel.bindings->arguments[index].call_stack),
                       kernel);
    return;
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_set<call::SetKernelArg>);
  listener.on(on_set<call::SetKernelArgSVMPointer>);
  listener.on(on_set<call::SetKernelArgMemPointerINTEL>);
  listener.on(on_set<call::SetKernelArgDevicePointerEXT>);
  listener.on(on_command);
}

}  // namespace clvet::checks::kernel_thread_race
