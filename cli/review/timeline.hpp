// A timeline shows the last commands of a process, with a row for each queue and for each object that was mapped.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/formats/recorder.hpp"

namespace clvet::cli {

inline constexpr size_t kTimelineRows = 30;

struct TimelineRow {
  const RecordedCall* call = nullptr;
  bool in_flight = false;
  std::set<std::string> mapped;  // the objects that are mapped at this point
};

struct Timeline {
  std::set<std::string> queues;
  std::set<std::string> mapped;
  std::vector<TimelineRow> rows;  // oldest first; they point into the recording
};

/// A timeline shows only enqueues and waits.
bool belongs_on_timeline(const RecordedCall& call);

Timeline timeline_of(const Recording& recording);

/// Returns the buffers, images and SVM allocations that the call names.
std::vector<std::string> memory_of(const RecordedCall& call);

}  // namespace clvet::cli
