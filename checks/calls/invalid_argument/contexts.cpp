// These rules cover the making of contexts and queues.
#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"

namespace clvet::checks::invalid_argument::contexts {
namespace {

constexpr Rule kContextProperties{"clCreateContext*", CL_INVALID_PROPERTY,
                                  "properties must be a list of distinct context properties with valid values"};
constexpr Rule kValidPlatform{"clCreateContext*", CL_INVALID_PLATFORM,
                              "the value of CL_CONTEXT_PLATFORM must be a platform from clGetPlatformIDs"};
constexpr Rule kSomeDevices{"clCreateContext", CL_INVALID_VALUE, "a context needs at least one device"};
constexpr Rule kOnePlatform{"clCreateContext", CL_INVALID_DEVICE,
                            "a context's devices must all belong to its one platform"};
constexpr Rule kQueueProperties{"clCreateCommandQueueWithProperties", CL_INVALID_VALUE,
                                "properties must be a list of distinct queue properties"};
constexpr Rule kHostQueueFlags{"clCreateCommandQueue clSetCommandQueueProperty", CL_INVALID_VALUE,
                               "properties must be a set of flags for a host queue"};
constexpr Rule kDeviceQueueFlags{"clCreateCommandQueueWithProperties", CL_INVALID_VALUE,
                                 "CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, and "
                                 "CL_QUEUE_ON_DEVICE_DEFAULT needs CL_QUEUE_ON_DEVICE"};
constexpr Rule kQueueSize{"clCreateCommandQueueWithProperties", CL_INVALID_VALUE,
                          "CL_QUEUE_SIZE is for device queues, and at most CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE"};
constexpr Rule kDefaultIsOnDevice{"clSetDefaultDeviceCommandQueue", CL_INVALID_COMMAND_QUEUE,
                                  "the default device queue must be a device queue of that device"};

/// Returns the platform that the list names, if its handle is sound.
const Platform* check_context_properties(Findings& out, const State& state, const cl_context_properties* properties) {
  const PropertyList list(properties);
  if (!check_property_names(out, kContextProperties, list, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC})) {
    return nullptr;
  }
  if (const auto sync = list.find(CL_CONTEXT_INTEROP_USER_SYNC); sync > uint64_t{CL_TRUE}) {
    report(out, kContextProperties, "CL_CONTEXT_INTEROP_USER_SYNC is {}, not CL_TRUE or CL_FALSE", *sync);
  }
  const std::optional<uint64_t> value = list.find(CL_CONTEXT_PLATFORM);
  if (!value) return nullptr;
  const auto* handle = reinterpret_cast<const void*>(*value);
  if (const Platform* platform = state.find<Platform>(handle)) return platform;

  if (handle == nullptr) {
    report(out, kValidPlatform, "CL_CONTEXT_PLATFORM is NULL").advise("did the search for a platform find none?");
  } else if (const Object* other = state.find_object(handle)) {
    report(out, kValidPlatform, "CL_CONTEXT_PLATFORM is {}", other->describe());
  } else {
    report(out, kValidPlatform, "CL_CONTEXT_PLATFORM is {}, which is no platform", handle)
        .advise("pass the cl_platform_id itself, cast to cl_context_properties, and not its address");
  }
  return nullptr;
}

void on_context(const call::CreateContext& call, const State& state, Findings& out) {
  const Platform* platform = check_context_properties(out, state, call.properties);
  if (!check_required_list(out, kSomeDevices, "devices", call.devices, "num_devices", call.num_devices)) return;
  for (cl_uint index = 0; index < call.num_devices; ++index) {
    const Device& device = *state.find<Device>(call.devices[index]);
    if (platform == nullptr) platform = device.platform.get();
    if (platform == device.platform.get()) continue;
    report(out, kOnePlatform, "devices[{}] is {} of platform '{}', but the context is for '{}'", index,
           describe_device(device), device.platform->limits.name, platform->limits.name)
        .advise("make one context for each platform");
    return;
  }
}

void on_context_from_type(const call::CreateContextFromType& call, const State& state, Findings& out) {
  check_context_properties(out, state, call.properties);
}

std::string describe_queue_flags(uint64_t flags) { return describe_flags("cl_command_queue_properties", flags); }

template <class Call>
void on_queue_flags(const Call& call, const State&, Findings& out) {
  if ((call.properties & (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)) == 0) return;
  report(out, kHostQueueFlags, "properties is {}", describe_queue_flags(call.properties))
      .advise("only clCreateCommandQueueWithProperties takes a list, or makes a device queue");
}

void on_queue_properties(const call::CreateCommandQueueWithProperties& call, const State& state, Findings& out) {
  const PropertyList list(call.properties);
  if (!check_property_names(out, kQueueProperties, list, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE})) {
    out.list.back().advise("flags go in a list: {{CL_QUEUE_PROPERTIES, flags, 0}}");
    return;
  }
  const uint64_t flags = list.find(CL_QUEUE_PROPERTIES).value_or(0);
  const bool on_device = (flags & CL_QUEUE_ON_DEVICE) != 0;
  if (on_device ? (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0 : (flags & CL_QUEUE_ON_DEVICE_DEFAULT) != 0) {
    report(out, kDeviceQueueFlags, "CL_QUEUE_PROPERTIES is {}", describe_queue_flags(flags));
  }
  const std::optional<uint64_t> size = list.find(CL_QUEUE_SIZE);
  const cl_uint max_size = state.find<Device>(call.device)->limits.queue.max_size;
  if (size && !on_device) {
    report(out, kQueueSize, "CL_QUEUE_SIZE is given for a host queue");
  } else if (size > max_size && max_size != 0) {
    report(out, kQueueSize, "CL_QUEUE_SIZE is {}, and the device allows {}", *size, max_size);
  }
}

void on_default_queue(const call::SetDefaultDeviceCommandQueue& call, const State& state, Findings& out) {
  const Queue& queue = *state.find<Queue>(call.command_queue);
  const Device& device = *state.find<Device>(call.device);
  if (!device.limits.queue.replaceable_default) return;
  if ((queue.properties & CL_QUEUE_ON_DEVICE) != 0 && queue.device.get() == &device) return;
  report(out, kDefaultIsOnDevice, "{} is no device queue of {}", queue.describe(), describe_device(device))
      .about(queue);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_context);
  listener.on(on_context_from_type);
  listener.on(on_queue_flags<call::CreateCommandQueue>);
  listener.on(on_queue_flags<call::SetCommandQueueProperty>);
  listener.on(on_queue_properties);
  listener.on(on_default_queue);
}

}  // namespace clvet::checks::invalid_argument::contexts
