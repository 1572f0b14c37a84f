#include "layer/results/local_memory.hpp"

#include <algorithm>
#include <map>

#include "layer/launch/twin/owned_handle.hpp"
#include "layer/launch/twin/workspace.hpp"
#include "layer/model/events.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::results {
namespace {

// On a CPU each thread has its own local memory. So a group stays until all have arrived, each on another thread, but
// not for longer than a few tens of milliseconds.
constexpr const char* kFillingSource = R"(
kernel void clvet_fill_local(volatile local uint* memory, uint words, uint pattern, volatile global uint* arrivals,
                             uint patience) {
  for (uint word = 0; word < words; word++) memory[word] = pattern;
  uint groups = get_num_groups(0), others = groups - 1 - atomic_inc(arrivals) % groups;
  while (others != 0 && patience-- != 0 && atomic_or(arrivals, 0) % groups != 0) {}
}
)";
constexpr cl_uint kLocalPattern = 0x41414141;
constexpr cl_uint kSpinsOnCpu = 4'000'000;
constexpr size_t kGroupsForEachGpuUnit = 32;
/// Drivers align each array, and may keep data of their own in front.
constexpr uint64_t kSlackBytes = 8192;

/// This is attached to a context, under the state's lock.
struct FillingPrograms {
  std::map<cl_device_id, twin::Owned<cl_program>> by_device;  // null where the build failed
};

cl_program filling_program(const Context& context, cl_device_id device) {
  {
    const LockedState state;
    const auto& programs = context.attached.get<FillingPrograms>().by_device;
    if (const auto found = programs.find(device); found != programs.end()) return found->second.get();
  }
  const char* source = kFillingSource;
  twin::Owned program(driver().clCreateProgramWithSource(context.id(), 1, &source, nullptr, nullptr),
                      twin::Workspace::holders_of(context));
  if (program &&
      driver().clBuildProgram(program.get(), 1, &device, quirks::kQuietBuildOption, nullptr, nullptr) != CL_SUCCESS) {
    program = {};
  }
  const LockedState state;
  return context.attached.get<FillingPrograms>().by_device.try_emplace(device, std::move(program)).first->second.get();
}

void drop_filling_programs(ObjectDestroyed& destroyed) {
  if (destroyed.object.type != ObjectType::context || destroyed.object.inherited) return;
  {
    const LockedState state;
    if (auto* programs = destroyed.object.attached.find<FillingPrograms>()) *programs = {};
  }
  twin::run_deferred_releases();
}

}  // namespace

uint64_t local_memory_of(const Launch& launch) {
  uint64_t bytes = launch.target->own_local_memory > quirks::kDriverLocalBytes ? launch.target->own_local_memory : 0;
  for (const KernelArgument& argument : launch.arguments()) {
    if (argument.kind == KernelArgument::Kind::local) bytes = saturating_add(bytes, argument.size);
  }
  return bytes;
}

cl_event fill_local_memory(const Command& command, std::span<const cl_event> waits) {
  const Device& device = *command.queue->device;
  const Context& context = *command.queue->context;
  const uint64_t used = local_memory_of(*command.launch);
  if (used == 0 || context.zeroes_local_memory || this_thread.in_event_callback) return nullptr;
  cl_program program = filling_program(context, device.id());
  if (program == nullptr) return nullptr;

  const bool is_cpu = (device.limits.type & CL_DEVICE_TYPE_CPU) != 0;
  const size_t groups = std::max(device.limits.partition.compute_units, 1U) * (is_cpu ? 1 : kGroupsForEachGpuUnit);
  const size_t one = 1;
  const uint64_t room = device.limits.local_memory - 2 * quirks::kDriverLocalBytes;
  const auto words = static_cast<cl_uint>(std::min(saturating_add(used, kSlackBytes), room) / sizeof(cl_uint));
  const cl_uint pattern = settings().choices == Choices::second ? kLocalPattern : 0;
  const cl_uint spins = is_cpu ? kSpinsOnCpu : 0;
  const cl_uint zero = 0;
  const twin::Buffer arrivals = twin::Workspace::make_buffer(context, sizeof zero, &zero);
  cl_mem counter = arrivals.memory.get();
  const twin::Owned kernel(driver().clCreateKernel(program, "clvet_fill_local", nullptr));
  if (!kernel || counter == nullptr) return nullptr;
  driver().clSetKernelArg(kernel.get(), 0, words * sizeof(cl_uint), nullptr);
  driver().clSetKernelArg(kernel.get(), 1, sizeof words, &words);
  driver().clSetKernelArg(kernel.get(), 2, sizeof pattern, &pattern);
  driver().clSetKernelArg(kernel.get(), 3, sizeof(cl_mem), static_cast<const void*>(&counter));
  driver().clSetKernelArg(kernel.get(), 4, sizeof spins, &spins);
  cl_event event = nullptr;
  const cl_int status = driver().clEnqueueNDRangeKernel(command.queue->id(), kernel.get(), 1, nullptr, &groups, &one,
                                                        static_cast<cl_uint>(waits.size()),
                                                        waits.empty() ? nullptr : waits.data(), &event);
  return status == CL_SUCCESS ? event : nullptr;
}

void observe_contexts_for_local_memory() { observe(drop_filling_programs); }

}  // namespace clvet::results
