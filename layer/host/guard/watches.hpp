// All watches, and the rule that ties them to the driver: memory is never protected while the driver may touch it.
// The state's lock guards everything here.
#pragma once

#include <functional>
#include <vector>

#include "layer/host/guard/watch.hpp"
#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::guard {

/// Host memory that the driver may be touching for a command.
struct DriverUse {
  static constexpr ByteRange kAnywhere{0, UINT64_MAX};

  ByteRange bytes;
  bool writes = true;
  bool of_all_svm = false;  // a kernel may follow pointers to any allocation
  Tick tick;
  bool is_forwarded = false;
};

/// It is armed by the next refresh_watches that finds the driver idle there. It is ignored when its check is off.
void add_watch(Watch::Target target);

/// Changes that they find are reported.
void end_watches(const std::function<bool(const Watch&)>& is_chosen);
void end_watches_of(const void* owner);

/// The first that overlaps `bytes`, is not spent and is chosen.
const Watch* find_watch(ByteRange bytes, const std::function<bool(const Watch&)>& is_chosen);

/// Disarms the watches that are in its way.
void add_driver_use(const DriverUse& use);

/// Whether a command other than this one may still be touching these bytes.
bool driver_may_read(ByteRange bytes, Tick other_than = {});
bool driver_may_write(ByteRange bytes, Tick other_than = {});

/// Whether some watch could be armed if the driver were done with this command.
bool holds_up_watches(const Command& command);

enum class Outcome : uint8_t { rejected, running, finished };
void note_outcome(const Command& command, Outcome outcome, const Order& order);

/// Ends what the application has waited for, and arms what the driver has left.
void refresh_watches(const Order& order);

/// The state shows the event as set, and the driver is about to start what it held back.
void before_user_event_is_set(const Order& order);

/// For good, and without reporting.
void forget_watches();

/// Other watches on that byte are spent by it, so that one mistake gives one finding.
void add_stray(StrayAccess stray);
std::vector<StrayAccess> take_strays();

/// Call it with no lock held.
void report_strays();

}  // namespace clvet::guard
