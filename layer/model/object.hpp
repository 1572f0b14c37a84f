// Defines what every OpenCL object has, and the objects that hold little more.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/api/calls.hpp"
#include "common/api/opencl.hpp"
#include "layer/model/device_limits.hpp"
#include "layer/model/order.hpp"
#include "layer/runtime/attachments.hpp"
#include "layer/runtime/call_stack.hpp"
#include "layer/runtime/spin_lock.hpp"

namespace clvet {

struct Context;

/// A label reads like "buffer #3", or "buffer #3 'weights'" when the application named the object.
struct Label {
  const char* noun = "";
  uint32_t number = 0;  // from 1, for each noun
  std::string name;
  mutable uint64_t recorded = 0;  // the flight recorder's word for it

  std::string text() const;
};

/// This is the record of an object. Records point to each other as constants, and State::edit gives a tracker the right
/// to change one. A record outlives the driver's object for as long as anything refers to it.
struct Object : std::enable_shared_from_this<Object> {
  explicit Object(ObjectType type) : type(type) {}
  virtual ~Object() = default;

  std::string describe() const { return label.text(); }

  /// Says whether the application may still use the handle.
  bool usable() const { return references > 0 || lent; }

  const ObjectType type;
  bool permanent = false;  // platforms and root devices, whose references do not count
  bool adopted = false;    // made out of clvet's sight, so `references` is a guess
  bool lent = false;       // a query returned the handle, so it is good while the object lives
  bool destroyed = false;
  bool inherited = false;   // made before a fork, by the parent
  uint32_t references = 1;  // the application's own
  uint32_t holders = 0;     // other objects, which keep the driver's object alive
  void* handle = nullptr;
  uint64_t serial = 0;  // its place among all objects
  Label label;
  CallStack made;
  CallStack released;                      // the application's last release
  std::shared_ptr<const Context> context;  // null for platforms, devices and contexts
  std::shared_ptr<const Object> parent;    // that it holds besides the context: its buffer, program, queue or device
  Attachments attached;
};

struct Platform : Object {
  static constexpr ObjectType kType = ObjectType::platform;
  Platform() : Object(kType) {}

  PlatformLimits limits;
};

struct Device : Object {
  static constexpr ObjectType kType = ObjectType::device;
  Device() : Object(kType) {}

  cl_device_id id() const { return static_cast<cl_device_id>(handle); }

  /// Says whether this is `other`, or a sub-device of it at any depth.
  bool is_part_of(const Device& other) const;

  std::shared_ptr<const Platform> platform;
  DeviceLimits limits;
};

struct Context : Object {
  static constexpr ObjectType kType = ObjectType::context;
  Context() : Object(kType) {}

  cl_context id() const { return static_cast<cl_context>(handle); }

  /// A sub-device of one of the context's devices counts too.
  bool has_device(const Device& device) const;

  /// Says whether kernels on some device may follow any host pointer.
  bool has_system_svm() const;

  std::vector<std::shared_ptr<const Device>> devices;
  bool zeroes_local_memory = false;  // by CL_CONTEXT_MEMORY_INITIALIZE_KHR
};

struct Queue : Object {
  static constexpr ObjectType kType = ObjectType::queue;
  Queue() : Object(kType) {}

  cl_command_queue id() const { return static_cast<cl_command_queue>(handle); }

  std::shared_ptr<const Device> device;
  cl_command_queue_properties properties = 0;
  bool synchronous = false;  // Each enqueue returns only when its command is complete.
  Timeline timeline;
  mutable SpinLock lock;  // for those who share the state's lock
};

struct Sampler : Object {
  static constexpr ObjectType kType = ObjectType::sampler;
  Sampler() : Object(kType) {}

  bool normalized = true;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;
};

struct Event : Object {
  static constexpr ObjectType kType = ObjectType::event;
  Event() : Object(kType) {}

  /// Returns null for a user event, and for some events that were adopted.
  const Queue* queue() const { return static_cast<const Queue*>(parent.get()); }

  Position position;
  std::shared_ptr<const Gate> gate;  // only a user event has one
};

}  // namespace clvet
