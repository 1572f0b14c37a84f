// Manages the shadow memory that lasts for one launch: race stamps, and the written bytes of local memory.
#pragma once

#include <string>
#include <vector>

#include "layer/launch/twin/arguments.hpp"
#include "layer/model/events.hpp"

namespace clvet::twin {

/// Says whether the launch has memory for which its verdict leaves a race open.
bool needs_stamps(const Launch& launch);
/// Says whether it may read local memory that it has not written.
bool needs_local_shadows(const Launch& launch);

class Scratch {
 public:
  explicit Scratch(const Queue& queue) : queue_(queue) {}
  /// Leaves the buffer with an in-order queue, whose next launch cannot start before this one ends.
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Gives objects their shadows and enqueues the clearing of them. Where they do not fit, `hidden` stays as it is
  /// and the result says why. It must hold the shadows of the buffers by now.
  std::optional<std::string> prepare(const Launch& launch, const TwinSource& twin, HiddenArguments& hidden);

  /// Returns the event that the launch has to wait for, or null on an in-order queue.
  cl_event cleared() const { return cleared_.get(); }

  /// Drops the buffer of a queue that is being destroyed. The caller holds the state's lock.
  static void drop(const Object& queue);

 private:
  bool clear(uint64_t size);

  const Queue& queue_;
  Buffer buffer_;
  Owned<cl_event> cleared_;
};

}  // namespace clvet::twin
