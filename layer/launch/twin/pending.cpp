#include "layer/launch/twin/pending.hpp"

#include <algorithm>
#include <atomic>
#include <list>

#include "common/base/forever.hpp"
#include "common/base/uncancellable.hpp"
#include "layer/launch/twin/crash_collector.hpp"
#include "layer/launch/twin/workspace.hpp"
#include "layer/runtime/driver_query.hpp"

namespace clvet::twin {
namespace {

constexpr uint64_t kStrideUnit = 4096;
constexpr uint64_t kLargestSharedBuffer = uint64_t{1} << 20;
constexpr uint64_t kMaxUnreadBytes = uint64_t{16} << 20;

/// The oldest batch comes first. The state's lock guards the list.
std::list<Batch>& batches() {
  static Forever<std::list<Batch>> list;
  return *list;
}

// Lets a wait pass without taking the lock when no twin has run.
constinit std::atomic<uint64_t> unread_bytes{0};

template <class Test>
std::list<Batch> take_batches(Test test) {
  std::list<Batch> taken;
  const LockedState state;
  for (auto next = batches().begin(); next != batches().end();) {
    const auto batch = next++;
    if (!test(*batch, *state)) continue;
    unread_bytes -= batch->reports.size;
    taken.splice(taken.end(), batches(), batch);
  }
  return taken;
}

bool continues(const Batch& batch, const Command& command) {
  const Tick last = batch.last_position.tick;
  return batch.queue == command.queue && !command.queue->timeline.out_of_order && !batch.event_is_shared &&
         !batch.padded && command.waits.empty() && command.position.tick == Tick{last.lane, last.sequence + 1};
}

/// Says whether the batch is sure to end without anything more from the application.
bool ends_by_itself(const Batch& batch, const State& state) {
  return !Order::is_gated(batch.last_position) && !state.unmodelled.ordering;
}

cl_int status_of(const Batch& batch) {
  return query<cl_int>(driver().clGetEventInfo, batch.last_event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS)
      .value_or(CL_INVALID_EVENT);
}

void read_those_finished(std::list<Batch> taken) {
  for (Batch& batch : taken) {
    const cl_int status = status_of(batch);
    if (status == CL_COMPLETE) {
      read_batch(batch);
    } else if (status < 0) {
      note_unread(batch, Unchecked::Cause::launch_failed);
    } else {
      return_batch(std::move(batch));
    }
  }
}

/// A driver may show a launch as running for a moment after a later command has returned.
void wait_and_read(std::list<Batch> taken) {
  for (const Batch& batch : taken) {
    if (status_of(batch) <= CL_COMPLETE) continue;
    const bool can_wait = ends_by_itself(batch, *LockedState());
    cl_event event = batch.last_event.get();
    if (can_wait) driver().clWaitForEvents(1, &event);
  }
  read_those_finished(std::move(taken));
}

}  // namespace

Batch take_batch(const Command& command, uint64_t report_size) {
  start_crash_collector();
  uint64_t stride = (report_size + kStrideUnit - 1) / kStrideUnit * kStrideUnit;
  // A new buffer costs a GPU as much as many short launches, so the first of a series gets room for those that follow.
  uint64_t size = unread_bytes == 0 ? kLargestSharedBuffer : 0;
  {
    const LockedState state;
    const auto latest = std::ranges::find(batches().rbegin(), batches().rend(), command.queue, &Batch::queue);
    if (latest != batches().rend() && continues(*latest, command)) {
      if (latest->has_room_for(report_size)) {
        Batch batch = std::move(*latest);
        batches().erase(std::next(latest).base());
        unread_bytes -= batch.reports.size;
        return batch;
      }
      size = std::min(4 * latest->reports.size, kLargestSharedBuffer);
      stride = std::max(stride, latest->stride);
    }
  }
  return {.queue = command.queue,
          .reports = Workspace::take_report_buffer(*command.queue->context, std::max(size, stride), stride),
          .stride = stride};
}

void return_batch(Batch batch) {
  if (batch.entries.empty() && !batch.padded) return;
  const LockedState state;
  unread_bytes += batch.reports.size;
  batches().push_back(std::move(batch));
}

void collect_reports(Collect which) {
  if (unread_bytes == 0) return;
  const Uncancellable uncancellable;
  wait_and_read(take_batches(
      [](const Batch& batch, const State& state) { return state.order.is_complete(batch.last_position.tick); }));
  if (which == Collect::all_possible) wait_and_read(take_batches(ends_by_itself));
  if (which != Collect::awaited) read_those_finished(take_batches([](const Batch&, const State&) { return true; }));
  run_deferred_releases();
}

void collect_now() {
  if (!this_thread.in_event_callback) collect_reports(Collect::all_possible);
}

// A launch that is still running may be what crashed. Its report comes last, because the driver may never give it.
void collect_before_death() {
  read_those_finished(take_batches([](const Batch&, const State&) { return true; }));
  for (Batch& batch : take_batches(ends_by_itself)) {
    if (!batch.padded) read_batch(batch);
  }
}

bool has_unread_reports() { return unread_bytes != 0; }

// This is the one wait that clvet adds. Half the backlog stays queued, so the device does not run dry.
void limit_backlog() {
  if (unread_bytes <= kMaxUnreadBytes || this_thread.in_event_callback) return;
  wait_and_read(take_batches([](const Batch& batch, const State& state) {
    return unread_bytes > kMaxUnreadBytes / 2 && ends_by_itself(batch, state);
  }));
}

void abandon_reports(const Context* context) {
  if (unread_bytes == 0) return;
  const auto belongs = [&](const Batch& batch, const State&) {
    return context == nullptr || batch.queue->context.get() == context;
  };
  for (const Batch& batch : take_batches(belongs)) note_unread(batch, Unchecked::Cause::never_waited_for);
}

void forget_reports() {
  static Forever<std::list<Batch>> parents;
  parents->splice(parents->end(), take_batches([](const Batch&, const State&) { return true; }));
}

bool holds_event(cl_event event) {
  if (unread_bytes == 0) return false;
  const LockedState state;
  return std::ranges::any_of(batches(), [&](const Batch& batch) { return batch.last_event.get() == event; });
}

}  // namespace clvet::twin
