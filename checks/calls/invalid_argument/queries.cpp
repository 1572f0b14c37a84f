// These rules cover the clGet*Info calls. The check query-size-mismatch covers the sizes of fixed-size values.
#include <algorithm>

#include "checks/calls/common/builds.hpp"
#include "checks/calls/common/query_types.hpp"
#include "checks/calls/common/shared_rules.hpp"
#include "common/base/text.hpp"
#include "layer/model/events/driver_answers.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks::invalid_argument::queries {
namespace {

constexpr Rule kOwnName{"clGet*Info", CL_INVALID_VALUE, "param_name must be one of this call's own queries"};
constexpr Rule kRoomForAnswer{"clGet*Info", CL_INVALID_VALUE, "param_value_size must hold the whole value"};
constexpr Rule kNeedsExecutable{"clGetProgramInfo", CL_INVALID_PROGRAM_EXECUTABLE,
                                "only a built program can be asked about its kernels"};
constexpr Rule kBinaryPointers{"clGetProgramInfo", CL_INVALID_VALUE,
                               "CL_PROGRAM_BINARIES takes an array with a pointer to free space for each device"};
constexpr Rule kSizeOfDeviceQueue{"clGetCommandQueueInfo", CL_INVALID_COMMAND_QUEUE,
                                  "only a device queue has a CL_QUEUE_SIZE"};
constexpr Rule kWhichDevice{"clGetKernelWorkGroupInfo clGetKernelSubGroupInfo", CL_INVALID_DEVICE,
                            "device may be NULL only when the kernel has just one"};
constexpr Rule kBuiltInOnly{"clGetKernelWorkGroupInfo", CL_INVALID_VALUE,
                            "CL_KERNEL_GLOBAL_WORK_SIZE is for built-in kernels and custom devices"};
constexpr Rule kSubGroupInput{"clGetKernelSubGroupInfo", CL_INVALID_VALUE,
                              "these queries need an input: a local size of 1 to 3 size_t, or a count in one"};

/// Returns the name of the call that takes this constant as param_name, or an empty string.
std::string_view call_for_query(uint64_t name) {
  for (const CallInfo& call : all_calls()) {
    for (const ArgumentInfo& argument : call.arguments) {
      const bool has_name = argument.name == "param_name" && !constant_name(argument.type, name).empty();
      if (has_name && call.name.starts_with("clGet")) return call.name;
    }
  }
  return {};
}

/// This runs only after the driver has refused, so that correct queries do not pay for the search for the name.
void on_failed(const CallFailed& failed, const State&, Findings& out) {
  if (failed.frame.status != CL_INVALID_VALUE || failed.frame.explained) return;
  const std::optional<NamedArgument> name = find_argument(failed.frame, "param_name");
  if (!name || !name_of(failed.frame.id).starts_with("clGet") || may_be_extension_enumerant(name->value)) return;
  if (!constant_name(name->type, static_cast<int64_t>(name->value)).empty()) return;
  const std::string_view known = core_enumerant(name->value);
  Finding& finding = report(out, kOwnName, "param_name is {}, which is no {}",
                            known.empty() ? fmt::format("{:#x}", name->value) : known, name->type);
  if (const std::string_view call = call_for_query(name->value); !call.empty()) finding.advise("ask {} for it", call);
}

void on_size(const driver_queries::SizeDiffers& answer, const State&, Findings& out) {
  if (answer.frame.status == CL_SUCCESS || type_of_query(answer.name).size != 0) return;
  report(out, kRoomForAnswer, "{} needs {}, but param_value_size is {}", describe_query(answer.frame),
         counted(answer.needed, "byte"), answer.room)
      .detail("the driver does not cut a value short: the destination is left undefined")
      .advise("ask for the size first, with param_value NULL")
      .distinguish(describe_query(answer.frame));
}

void check_binary_pointers(Findings& out, const call::GetProgramInfo& call) {
  if (call.param_value == nullptr || call.param_value_size < sizeof(void*)) return;
  const void* first = try_read<const void*>(call.param_value).value_or(nullptr);
  if (first == nullptr || is_readable(first)) return;
  report(out, kBinaryPointers, "param_value[0] is {}, which points to no memory", first)
      .advise("allocate CL_PROGRAM_BINARY_SIZES bytes for each device, and pass an array of those pointers");
}

void on_program(const call::GetProgramInfo& call, const State& state, Findings& out) {
  const Program& program = *state.find<Program>(call.program);
  // When there is no binary to copy, the driver does not follow the pointers.
  if (call.param_name == CL_PROGRAM_BINARIES && product_of(program, program.builds.at(0)) != BuildProduct::nothing) {
    check_binary_pointers(out, call);
  }
  const bool about_kernels = call.param_name == CL_PROGRAM_NUM_KERNELS || call.param_name == CL_PROGRAM_KERNEL_NAMES ||
                             call.param_name == CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT ||
                             call.param_name == CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT;
  if (!about_kernels || !lacks_executable(program)) return;
  show_builds(report(out, kNeedsExecutable, "{} is asked of {}, which {}",
                     constant_name("cl_program_info", call.param_name), program.describe(), describe_builds(program)),
              program);
}

void on_queue(const call::GetCommandQueueInfo& call, const State& state, Findings& out) {
  if (call.param_name != CL_QUEUE_SIZE) return;
  const Queue& queue = *state.find<Queue>(call.command_queue);
  if ((queue.properties & CL_QUEUE_ON_DEVICE) != 0 || queue.device->limits.version < 200) return;
  report(out, kSizeOfDeviceQueue, "CL_QUEUE_SIZE is asked of {}, which is a host queue", queue.describe()).about(queue);
}

void check_device_given(Findings& out, const Kernel& kernel, cl_device_id device) {
  // Sub-devices are left out, since some drivers count them as their parent.
  const auto is_root = [](const KernelTarget& target) { return target.device->permanent; };
  const auto devices = std::ranges::count_if(kernel.targets, is_root);
  if (device != nullptr || devices < 2) return;
  report(out, kWhichDevice, "device is NULL, but kernel '{}' has {} devices", *kernel.name, devices).about(kernel);
}

void on_work_group(const call::GetKernelWorkGroupInfo& call, const State& state, Findings& out) {
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  check_device_given(out, kernel, call.device);
  const ProgramOrigin origin = kernel.program().origin;
  if (call.param_name != CL_KERNEL_GLOBAL_WORK_SIZE) return;
  if (origin == ProgramOrigin::built_in || origin == ProgramOrigin::unknown) return;
  const auto is_custom = [](const auto& device) { return (device->limits.type & CL_DEVICE_TYPE_CUSTOM) != 0; };
  if (std::ranges::any_of(kernel.context->devices, is_custom)) return;
  report(out, kBuiltInOnly, "CL_KERNEL_GLOBAL_WORK_SIZE is asked of kernel '{}', which is not built in", *kernel.name)
      .advise("other kernels have no such limit; CL_KERNEL_WORK_GROUP_SIZE limits the local size");
}

void on_sub_group(const call::GetKernelSubGroupInfo& call, const State& state, Findings& out) {
  check_device_given(out, *state.find<Kernel>(call.kernel), call.device);
  const bool takes_size = call.param_name == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE ||
                          call.param_name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE;
  if (!takes_size && call.param_name != CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT) return;
  if (!require_pointer(out, kSubGroupInput, "input_value", call.input_value)) return;
  const size_t size = call.input_value_size;
  if (size == 0 || size % sizeof(size_t) != 0 || size > (takes_size ? 3 : 1) * sizeof(size_t)) {
    report(out, kSubGroupInput, "input_value_size is {}", size);
  }
}

void on_image(const call::GetImageInfo& call, const State& state, Findings& out) {
  require_kind(out, state, "image", call.image, MemoryKind::image);
}

void on_pipe(const call::GetPipeInfo& call, const State& state, Findings& out) {
  require_kind(out, state, "pipe", call.pipe, MemoryKind::pipe);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_failed);
  listener.on(on_size);
  listener.on(on_program);
  listener.on(on_queue);
  listener.on(on_work_group);
  listener.on(on_sub_group);
  listener.on(on_image);
  listener.on(on_pipe);
}

}  // namespace clvet::checks::invalid_argument::queries
