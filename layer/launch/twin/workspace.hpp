// A workspace holds what twins need in a context. It is attached to the context's record, under the state's lock.
#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "layer/launch/twin/owned_handle.hpp"
#include "layer/model/state.hpp"

namespace clvet::twin {

class Workspace {
 public:
  // None of these may be called with the state's lock held. Each gives a null handle when the driver refuses.

  static HolderCount holders_of(const Context& context);
  static Buffer make_buffer(const Context& context, uint64_t size, const void* contents);

  /// Returns a buffer of blank reports, whose size is a power of two.
  static Buffer take_report_buffer(const Context& context, uint64_t least_size, uint64_t stride);
  /// A blank report still has a group size in its header, so the buffer can serve again only with the same stride.
  static void return_report_buffer(const Context& context, Buffer buffer, uint64_t stride);

  /// Reports are read through a queue of clvet's own, where no command of the application can hold them up.
  static cl_command_queue reading_queue(const Context& context, cl_device_id device);

  /// Returns how much of the context's reference count is due to clvet.
  static cl_uint references_held(const Context& context);

 private:
  static Workspace& of(const Context& context) { return context.attached.get<Workspace>(); }

  HolderCount holders_ = std::make_shared<std::atomic<int32_t>>(0);
  std::multimap<std::pair<uint64_t, uint64_t>, Buffer> report_buffers_;  // by size and stride
  uint64_t pooled_bytes_ = 0;
  std::map<cl_device_id, Owned<cl_command_queue>> reading_queues_;
};

}  // namespace clvet::twin
