#include "checks/calls/common/rule.hpp"
#include "checks/wording.hpp"
#include "common/base/text.hpp"
#include "layer/runtime/quirks.hpp"

namespace clvet::checks::invalid_work_size::memory_limits {
namespace {

constexpr Rule kLocalLimit{"clEnqueueNDRangeKernel clEnqueueTask", CL_OUT_OF_RESOURCES,
                           "a work-group's local memory is at most CL_DEVICE_LOCAL_MEM_SIZE"};
constexpr Rule kConstantLimit{"clEnqueueNDRangeKernel clEnqueueTask", CL_OUT_OF_RESOURCES,
                              "a constant buffer is at most CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"};

void check_local(const Launch& launch, const DeviceLimits& limits, Findings& out) {
  const Kernel& kernel = *launch.kernel;
  const uint64_t own = launch.target->own_local_memory;
  uint64_t total = own;
  for (const KernelArgument& argument : launch.arguments()) {
    if (argument.kind == KernelArgument::Kind::local) total = saturating_add(total, argument.size);
  }
  if (limits.local_memory == 0 || total <= limits.local_memory + std::min(own, quirks::kDriverLocalBytes)) return;

  Finding& finding = out.add("kernel '{}' needs {} of local memory, and the device has {}", *kernel.name,
                             counted(total, "byte"), limits.local_memory);
  if (own > quirks::kDriverLocalBytes) finding.detail("its own __local variables take {}", counted(own, "byte"));
  for (size_t index = 0; index < launch.arguments().size(); ++index) {
    const KernelArgument& argument = launch.arguments()[index];
    if (argument.kind != KernelArgument::Kind::local) continue;
    finding.detail("{} takes {}", kernel.describe_argument(index), counted(argument.size, "byte"))
        .see("argument set", argument.call_stack);
  }
  cite(finding, kLocalLimit)
      .in_kernel(kernel)
      .advise("local memory is for one work-group: size it by the local size, not by the problem");
}

void check_constant(const Launch& launch, const DeviceLimits& limits, Findings& out) {
  const Kernel& kernel = *launch.kernel;
  for (size_t index = 0; limits.constant_memory != 0 && index < launch.arguments().size(); ++index) {
    const Memory* memory = launch.arguments()[index].memory();
    if (memory == nullptr || memory->size <= limits.constant_memory || !memory->is_buffer()) continue;
    if (!kernel.takes_constant_pointer(index)) continue;
    Finding& finding =
        out.add("kernel '{}' gets {} for the __constant parameter {}, above the limit of {}", *kernel.name,
                counted(memory->size, "byte"), kernel.describe_argument(index), limits.constant_memory);
    cite(finding, kConstantLimit)
        .in_kernel(kernel)
        .about(*memory)
        .distinguish(std::to_string(index))
        .advise("declare the parameter as '__global const'");
  }
}

void on_command(const Command& command, const State&, Findings& out) {
  if (!command.launch || command.launch->target == nullptr) return;
  check_local(*command.launch, command.queue->device->limits, out);
  check_constant(*command.launch, command.queue->device->limits, out);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::invalid_work_size::memory_limits
