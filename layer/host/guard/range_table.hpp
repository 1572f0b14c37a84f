// This table holds all watched ranges, and keeps one rule: memory is never protected while the driver may touch it. The
// state's lock guards everything here.
#pragma once

#include <functional>
#include <vector>

#include "layer/host/guard/watched_range.hpp"
#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::guard {

/// The driver may be touching this host memory for a command.
struct DriverUse {
  static constexpr ByteRange kAnywhere{0, UINT64_MAX};

  ByteRange bytes;
  bool writes = true;
  bool of_all_svm = false;  // A kernel may follow pointers to any allocation.
  Tick tick;
  bool is_forwarded = false;
};

/// The next refresh_ranges that finds the driver idle there arms the range. It is ignored when its check is off.
void watch_range(WatchedRange::Target target);

/// These compare the ranges one last time, and queue a violation for each change.
void unwatch_if(const std::function<bool(const WatchedRange&)>& is_chosen);
void unwatch_owned_by(const void* owner);

/// Finds the first chosen range that overlaps `bytes` and has not expired.
const WatchedRange* find_watched_range(ByteRange bytes, const std::function<bool(const WatchedRange&)>& is_chosen);

/// Disarms the ranges whose protection the driver would run into.
void add_driver_use(const DriverUse& use);

/// These tell whether a command other than the given one may still be touching the bytes.
bool driver_may_read(ByteRange bytes, Tick other_than = {});
bool driver_may_write(ByteRange bytes, Tick other_than = {});

/// Tells whether some range could be armed if the driver were done with this command.
bool delays_arming(const Command& command);

enum class Outcome : uint8_t { rejected, running, finished };
void note_outcome(const Command& command, Outcome outcome, const Order& order);

/// Ends what the application has waited for, and arms what the driver has left.
void refresh_ranges(const Order& order);

/// The state shows the event as set, and the driver is about to start what it held back.
void before_user_event_is_set(const Order& order);

/// Stops all watching without a report, because the process is exiting. Later ranges are ignored.
void close_range_table();

/// Other ranges over that byte expire, so that one mistake gives one finding.
void add_violation(AccessViolation violation);
std::vector<AccessViolation> take_violations();

/// Call it with no lock held.
void report_violations();

}  // namespace clvet::guard
