// Groups the launches whose reports are read together, and reads those reports from the device.
#pragma once

#include <memory>
#include <vector>

#include "common/kernel/twin_source.hpp"
#include "layer/launch/twin/canaries.hpp"
#include "layer/launch/twin/owned_handle.hpp"
#include "layer/model/events.hpp"

namespace clvet::twin {

/// The launches of a batch share a report buffer. They follow each other directly on one in-order queue with no event
/// between them, so the application cannot wait for one without waiting for all.
struct Batch {
  struct Entry {
    Launch launch;
    std::shared_ptr<const TwinSource> twin;
  };

  uint64_t used() const { return entries.size() * stride; }
  bool has_room_for(uint64_t report_size) const { return report_size <= stride && used() + stride <= reports.size; }

  std::shared_ptr<const Queue> queue;
  Buffer reports;
  uint64_t stride = 0;  // The reports start this many bytes apart.
  std::vector<Entry> entries;
  std::unique_ptr<const PaddedLaunch> padded;  // in place of entries; `reports` then holds its padding
  Position last_position;
  Owned<cl_event> last_event;
  bool event_is_shared = false;  // with the application
};

/// Hands the reports to the checks, and the buffer back to its workspace. Call it with no lock held.
void read_batch(Batch& batch);

void note_unread(const Batch& batch, Unchecked::Cause cause);

}  // namespace clvet::twin
