#include "layer/track/discovery.hpp"

#include <algorithm>
#include <vector>

#include "layer/model/events.hpp"
#include "layer/runtime/driver_query.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/runtime/safe_memory.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/kernels.hpp"
#include "layer/track/memory.hpp"

namespace clvet::track {
namespace {

template <class T, class Handle, class Function>
std::shared_ptr<const T> related(Function get_info, Handle handle, cl_uint name) {
  return known_or_discovered<T>(query<void*>(get_info, handle, name).value_or(nullptr));
}

std::shared_ptr<Object> read_platform(cl_platform_id handle) {
  auto platform = std::make_shared<Platform>();
  platform->permanent = true;
  platform->limits = read_platform_limits(handle);
  return platform;
}

std::shared_ptr<Object> read_device(cl_device_id handle) {
  auto device = std::make_shared<Device>();
  device->platform = related<Platform>(driver().clGetDeviceInfo, handle, CL_DEVICE_PLATFORM);
  if (!device->platform) return nullptr;
  device->limits = read_device_limits(handle);
  if (device->limits.version >= 120) {
    device->parent = related<Device>(driver().clGetDeviceInfo, handle, CL_DEVICE_PARENT_DEVICE);
  }
  device->permanent = device->parent == nullptr;
  return device;
}

std::shared_ptr<Object> read_context(cl_context handle) {
  auto context = std::make_shared<Context>();
  for (void* id : query_list<void*>(driver().clGetContextInfo, handle, CL_CONTEXT_DEVICES)) {
    if (auto device = known_or_discovered<Device>(id)) context->devices.push_back(std::move(device));
  }
  const bool is_placeholder = quirks::kReturnsPlaceholderOnFailure && this_thread.frame->id == CallId::ReleaseContext;
  return context->devices.empty() && !is_placeholder ? nullptr : context;
}

std::shared_ptr<Object> read_queue(cl_command_queue handle) {
  const auto get_info = driver().clGetCommandQueueInfo;
  auto queue = std::make_shared<Queue>();
  queue->context = related<Context>(get_info, handle, CL_QUEUE_CONTEXT);
  queue->device = related<Device>(get_info, handle, CL_QUEUE_DEVICE);
  queue->parent = queue->device;
  queue->properties = query<cl_command_queue_properties>(get_info, handle, CL_QUEUE_PROPERTIES).value_or(0);
  queue->timeline.out_of_order = (queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  return queue->context && queue->device ? queue : nullptr;
}

std::shared_ptr<Object> read_sampler(cl_sampler handle) {
  const auto get_info = driver().clGetSamplerInfo;
  auto sampler = std::make_shared<Sampler>();
  sampler->context = related<Context>(get_info, handle, CL_SAMPLER_CONTEXT);
  sampler->normalized = query<cl_bool>(get_info, handle, CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE;
  sampler->addressing = query<cl_uint>(get_info, handle, CL_SAMPLER_ADDRESSING_MODE).value_or(CL_ADDRESS_CLAMP);
  sampler->filter = query<cl_uint>(get_info, handle, CL_SAMPLER_FILTER_MODE).value_or(CL_FILTER_NEAREST);
  return sampler->context ? sampler : nullptr;
}

std::shared_ptr<Object> read_program(cl_program handle) {
  auto program = std::make_shared<Program>();
  program->context = related<Context>(driver().clGetProgramInfo, handle, CL_PROGRAM_CONTEXT);
  if (!program->context) return nullptr;
  for (const auto& device : program->context->devices) program->builds.push_back({device});
  return program;
}

std::shared_ptr<Object> read_event(cl_event handle) {
  auto event = std::make_shared<Event>();
  event->context = related<Context>(driver().clGetEventInfo, handle, CL_EVENT_CONTEXT);
  event->parent = related<Queue>(driver().clGetEventInfo, handle, CL_EVENT_COMMAND_QUEUE);
  if (event->parent && !event->context) event->context = event->parent->context;
  return event->context ? event : nullptr;
}

std::shared_ptr<Object> read_object(void* handle, ObjectType type) {
  switch (type) {
    case ObjectType::platform:
      return read_platform(static_cast<cl_platform_id>(handle));
    case ObjectType::device:
      return read_device(static_cast<cl_device_id>(handle));
    case ObjectType::context:
      return read_context(static_cast<cl_context>(handle));
    case ObjectType::queue:
      return read_queue(static_cast<cl_command_queue>(handle));
    case ObjectType::memory:
      return read_memory(static_cast<cl_mem>(handle));
    case ObjectType::sampler:
      return read_sampler(static_cast<cl_sampler>(handle));
    case ObjectType::program:
      return read_program(static_cast<cl_program>(handle));
    case ObjectType::kernel:
      return read_kernel(static_cast<cl_kernel>(handle));
    case ObjectType::event:
      return read_event(static_cast<cl_event>(handle));
  }
  return nullptr;
}

const char* noun_of(const Object& object) {
  if (object.type == ObjectType::memory) return noun_of_memory(static_cast<const Memory&>(object));
  return name_of(object.type).data();
}

/// Every object of an installable driver starts with the address of that driver's dispatch table.
bool starts_with_dispatch_table(const void* handle) {
  const std::optional<const void*> table = try_read<const void*>(handle);
  if (!table || *table == nullptr) return false;
  std::vector<cl_platform_id> platforms(64);
  cl_uint count = 0;
  if (driver().clGetPlatformIDs(platforms.size(), platforms.data(), &count) != CL_SUCCESS) return false;
  platforms.resize(std::min<size_t>(count, platforms.size()));
  return std::ranges::any_of(platforms, [&](cl_platform_id id) { return try_read<const void*>(id) == table; });
}

}  // namespace

void add_to(State& state, const std::shared_ptr<Object>& object, const char* noun) {
  state.add(object, noun);
  notify_observers(ObjectCreated{*object, state});
}

void add_created(const std::shared_ptr<Object>& object, const char* noun, void* handle) {
  object->handle = handle;
  if (!object->made.known()) object->made = this_thread.frame->call_stack();
  add_to(*WritableState(), object, noun);
}

void discover_created(void* handle, ObjectType type) {
  if (const std::shared_ptr<Object> object = read_object(handle, type)) {
    add_created(object, noun_of(*object), handle);
  } else {
    WritableState()->forget_tombstone(handle);
  }
}

std::shared_ptr<const Object> known_or_discovered(void* handle, ObjectType type) {
  if (handle == nullptr) return nullptr;
  const auto known = [&](const State& state) -> std::shared_ptr<const Object> {
    const Object* object = state.find_object(handle);
    return object != nullptr && object->type == type ? share(*object) : nullptr;
  };
  if (auto object = known(*LockedState())) return object;

  std::shared_ptr<Object> object = read_object(handle, type);
  if (!object) return nullptr;
  object->handle = handle;
  object->adopted = !object->permanent;
  const WritableState state;
  if (auto meanwhile = known(*state)) return meanwhile;
  add_to(*state, object, noun_of(*object));
  return object;
}

void adopt_if_genuine(const void* handle, ObjectType type) {
  if (starts_with_dispatch_table(handle)) known_or_discovered(const_cast<void*>(handle), type);
}

void name_object(const void* handle, std::string name) {
  const WritableState state;
  const Object* object = state->find_object(handle);
  if (object == nullptr) object = state->find_svm(handle).get();
  if (object != nullptr) state->edit(*object).label.name = std::move(name);
}

}  // namespace clvet::track
