// These rules hold for every command, or for launches and native kernels.
#include "checks/calls/common/builds.hpp"
#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"

namespace clvet::checks::invalid_argument::commands {
namespace {

constexpr Rule kHostQueue{"clEnqueue*", CL_INVALID_COMMAND_QUEUE, "the host can enqueue only to a host queue"};
constexpr Rule kAlignedForDevice{"clEnqueue*Buffer* clEnqueueNDRangeKernel clEnqueueTask",
                                 CL_MISALIGNED_SUB_BUFFER_OFFSET,
                                 "a sub-buffer's origin must keep CL_DEVICE_MEM_BASE_ADDR_ALIGN of the queue's device"};
constexpr Rule kImageFitsDevice{"clEnqueue*Image* clEnqueueNDRangeKernel clEnqueueTask", CL_INVALID_IMAGE_SIZE,
                                "an image must be within the limits of the queue's device"};
constexpr Rule kBuiltForDevice{"clEnqueueNDRangeKernel clEnqueueTask", CL_INVALID_PROGRAM_EXECUTABLE,
                               "a kernel's program must be built for the queue's device"};
constexpr Rule kNativeArguments{"clEnqueueNativeKernel", CL_INVALID_VALUE,
                                "a native kernel needs a function, and each of its lists must be NULL exactly when its "
                                "count is 0"};

bool exceeds(const ImageShape& shape, const ImageLimits& limits) {
  const auto above = [&](size_t axis, size_t limit) { return limit != 0 && shape.extent[axis] > limit; };
  switch (shape.type) {
    case CL_MEM_OBJECT_IMAGE3D:
      return above(0, limits.width_3d) || above(1, limits.height_3d) || above(2, limits.depth_3d);
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return above(0, limits.buffer_width);
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return above(0, limits.width_2d) || above(1, limits.layers);
    default:
      return above(0, limits.width_2d) || above(1, limits.height_2d) || above(2, limits.layers);
  }
}

void check_suits_device(Findings& out, const Memory& memory, const Device& device) {
  if (memory.kind == MemoryKind::image && exceeds(memory.image, device.limits.image)) {
    report(out, kImageFitsDevice, "{} is too large for {}", describe_image(memory), describe_device(device))
        .about(memory);
  }
  if (memory.kind != MemoryKind::sub_buffer || device.limits.base_alignment == 0) return;
  const uint64_t origin = memory.offset - memory.source()->offset;
  if (origin % device.limits.base_alignment == 0) return;
  report(out, kAlignedForDevice, "{} starts at {}, and {} needs a multiple of {}", memory.describe(), origin,
         describe_device(device), device.limits.base_alignment)
      .about(memory);
}

void check_built(Findings& out, const Kernel& kernel, const Device& device) {
  const Program& program = kernel.program();
  if (program.origin == ProgramOrigin::unknown || !kernel.context->has_device(device)) return;
  report(out, kBuiltForDevice, "kernel '{}' is launched on {}, for which {} is not built", *kernel.name,
         describe_device(device), program.describe())
      .advise("name that device in clBuildProgram, or pass no list to build for all");
  show_builds(out.list.back(), program);
}

void on_command(const Command& command, const State&, Findings& out) {
  const Queue& queue = *command.queue;
  if ((queue.properties & CL_QUEUE_ON_DEVICE) != 0) {
    report(out, kHostQueue, "{} was made with CL_QUEUE_ON_DEVICE", queue.describe()).about(queue);
  }
  if (command.launch && command.launch->target == nullptr) check_built(out, *command.launch->kernel, *queue.device);

  // In a context with one device, each object was checked against the same limits when it was made.
  if (queue.context->devices.size() == 1) return;
  for (const Access& access : command.accesses) check_suits_device(out, *access.memory, *queue.device);
}

void on_native_kernel(const call::EnqueueNativeKernel& call, const State& state, Findings& out) {
  const cl_uint count = call.num_mem_objects;
  require_pointer(out, kNativeArguments, "user_func", call.user_func);
  check_optional_list(out, kNativeArguments, "args", call.args, "cb_args", call.cb_args);
  check_optional_list(out, kNativeArguments, "mem_list", call.mem_list, "num_mem_objects", count);
  check_optional_list(out, kNativeArguments, "args_mem_loc", call.args_mem_loc, "num_mem_objects", count);
  if (count != 0) require_pointer(out, kNativeArguments, "args", call.args);
  for (cl_uint index = 0; call.mem_list != nullptr && index < count; ++index) {
    require_kind(out, state, "mem_list", call.mem_list[index], MemoryKind::buffer);
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_command);
  listener.on(on_native_kernel);
}

}  // namespace clvet::checks::invalid_argument::commands
