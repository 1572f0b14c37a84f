// A workspace holds what twins need in a context. It is attached to the context's record, under the state's lock.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "layer/launch/twin/owned_handle.hpp"
#include "layer/model/state.hpp"

namespace clvet::twin {

class Workspace {
 public:
  // None of these may be called with the state's lock held. Each gives a null handle when the driver refuses.

  static HolderCount holders_of(const Context& context);
  static Buffer make_buffer(const Context& context, uint64_t size, const void* contents);

  /// Returns a buffer of zeros whose size is a power of two.
  static Buffer take_report_buffer(const Context& context, uint64_t least_size);
  /// The buffer must still hold zeros wherever a twin counts.
  static void return_report_buffer(const Context& context, Buffer buffer);

  /// Reports are read through a queue of clvet's own, where no command of the application can hold them up.
  static cl_command_queue reading_queue(const Context& context, cl_device_id device);

  /// Returns how much of the context's reference count is due to clvet.
  static cl_uint references_held(const Context& context);

 private:
  static Workspace& of(const Context& context) { return context.attached.get<Workspace>(); }

  HolderCount holders_ = std::make_shared<std::atomic<int32_t>>(0);
  std::multimap<uint64_t, Owned<cl_mem>> report_buffers_;  // by size
  uint64_t pooled_bytes_ = 0;
  std::map<cl_device_id, Owned<cl_command_queue>> reading_queues_;
};

}  // namespace clvet::twin
