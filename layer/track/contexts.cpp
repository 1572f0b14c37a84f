#include "layer/track/contexts.hpp"

#include <algorithm>
#include <span>

#include "layer/report/log_file.hpp"
#include "layer/runtime/property_list.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/internal/writable_state.hpp"

namespace clvet::track {
namespace {

/// The handles that a call wrote. The wrapper makes sure that it has a place for the count.
template <class Handle>
std::span<Handle> written_handles(Handle* handles, cl_uint room, const cl_uint* count) {
  return {handles, handles == nullptr ? 0 : std::min(room, *count)};
}

struct Logged {};

void log_devices_of(cl_context handle) {
  std::string lines;
  {
    const LockedState state;
    const Context* context = state->find<Context>(handle);
    if (context == nullptr) return;
    for (const auto& device : context->devices) {
      if (device->attached.find<Logged>() != nullptr || !device->permanent) continue;
      device->attached.get<Logged>();
      const DeviceLimits& limits = device->limits;
      const DeviceRecord record{limits.name, device->platform->limits.name, limits.version_text, limits.driver_version};
      lines += to_log_line(log_origin(), record);
    }
  }
  if (!lines.empty()) write_log(lines);
}

void add_context(cl_context handle, const cl_context_properties* properties) {
  // These are CL_CONTEXT_MEMORY_INITIALIZE_KHR and its bit for local memory.
  constexpr uint64_t kInitializedMemory = 0x2030;
  constexpr uint64_t kLocalMemory = 1;
  discover_created(handle, ObjectType::context);
  const uint64_t initialized = PropertyList(properties).find(kInitializedMemory).value_or(0);
  const WritableState state;
  if (Context* context = state->find<Context>(handle)) context->zeroes_local_memory = (initialized & kLocalMemory) != 0;
}

void add_queue(cl_command_queue handle, cl_device_id device, cl_command_queue_properties requested) {
  {
    // Asking again for the default device queue retains the one there is.
    const WritableState state;
    Queue* existing = state->find<Queue>(handle);
    if (existing != nullptr && existing->usable() && (existing->properties & CL_QUEUE_ON_DEVICE_DEFAULT) != 0) {
      ++existing->references;
      return;
    }
  }
  discover_created(handle, ObjectType::queue);
  const WritableState state;
  Queue* queue = state->find<Queue>(handle);
  if (queue == nullptr) return;
  queue->device = state->share<Device>(device);
  queue->synchronous = (requested & quirks::kThreadLocalExecution) != 0 &&
                       queue->device->limits.has_extension("cl_intel_exec_by_local_thread");
}

}  // namespace

void record(const call::GetPlatformIDs& call, cl_int) {
  for (cl_platform_id id : written_handles(call.platforms, call.num_entries, call.num_platforms)) {
    known_or_discovered<Platform>(id);
  }
}

void record(const call::GetDeviceIDs& call, cl_int) {
  for (cl_device_id id : written_handles(call.devices, call.num_entries, call.num_devices)) {
    known_or_discovered<Device>(id);
  }
}

void record(const call::CreateSubDevices& call, cl_int) {
  for (cl_device_id id : written_handles(call.out_devices, call.num_devices, call.num_devices_ret)) {
    discover_created(id, ObjectType::device);
  }
}

void record(const call::CreateContext& call, cl_context handle) {
  add_context(handle, call.properties);
  if (quirks::kListsParentsOfSubDevices) {
    const WritableState state;
    Context* context = state->find<Context>(handle);
    for (cl_uint index = 0; context != nullptr && index < call.num_devices; ++index) {
      auto device = state->share<Device>(call.devices[index]);
      if (!device || std::ranges::find(context->devices, device) != context->devices.end()) continue;
      ++state->edit(*device).holders;
      context->devices.push_back(std::move(device));
    }
  }
  log_devices_of(handle);
}

void record(const call::CreateContextFromType& call, cl_context context) {
  add_context(context, call.properties);
  log_devices_of(context);
}

void record(const call::CreateCommandQueue& call, cl_command_queue queue) {
  add_queue(queue, call.device, call.properties);
}

void record(const call::CreateCommandQueueWithProperties& call, cl_command_queue queue) {
  add_queue(queue, call.device, PropertyList(call.properties).find(CL_QUEUE_PROPERTIES).value_or(0));
}

void record(const call::SetCommandQueueProperty& call, cl_int) {
  const WritableState state;
  Queue* queue = state->find<Queue>(call.command_queue);
  if (queue == nullptr) return;
  state->note_change();
  queue->properties =
      call.enable != CL_FALSE ? queue->properties | call.properties : queue->properties & ~call.properties;
  const bool out_of_order = (queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  if (out_of_order == queue->timeline.out_of_order) return;
  // A change of order waits for all earlier commands.
  state->order.complete(state->order.end_of(queue->timeline));
  state->order.retire(queue->timeline);
  queue->timeline = {out_of_order};
}

void record(const call::CreateSampler&, cl_sampler sampler) { discover_created(sampler, ObjectType::sampler); }

void record(const call::CreateSamplerWithProperties&, cl_sampler sampler) {
  discover_created(sampler, ObjectType::sampler);
}

}  // namespace clvet::track
