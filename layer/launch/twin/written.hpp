// Tracks which single bytes of a buffer have been written. Storage::unwritten must assume that a kernel writes all that
// it might. A shadow on the device has one byte for each of the buffer's, and records what it did write.
//
// A shadow is kept up to date by commands on one in-order queue. Used from anywhere else it starts again from
// Storage::unwritten, which loses precision but causes no false finding.
#pragma once

#include <memory>
#include <vector>

#include "layer/launch/twin/arguments.hpp"
#include "layer/model/events.hpp"

namespace clvet::twin {

/// Says whether the launch reads bytes that may be unwritten, or may write only some of such bytes.
bool needs_written_shadows(const Command& command);

/// Hands the shadows of a launch's arguments to its twin, and keeps them alive until it is enqueued.
class WrittenShadows {
 public:
  /// Returns false when some shadow did not fit on the device.
  bool prepare(const Command& command, HiddenArguments& hidden);
  /// The twin has been enqueued, so its writes need not be guessed at.
  void note_enqueued(const Command& command) const;

  struct Shadow;

 private:
  std::vector<std::shared_ptr<Shadow>> shadows_;
};

/// Enqueues the copy of a source's shadow beside the application's copy of the source.
void carry_shadow_through_copy(const Command& command);
/// Whatever a command writes out of a twin's sight counts as written. The caller holds the state's lock.
void note_writes(const Command& command);
/// Drops the shadows of a memory object or a context that is being destroyed. The caller holds the state's lock.
void drop_written_shadows(const Object& object);

}  // namespace clvet::twin
