#include "layer/launch/twin/pending.hpp"

#include <algorithm>
#include <atomic>
#include <list>

#include "common/base/forever.hpp"
#include "layer/launch/twin/workspace.hpp"
#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/driver_query.hpp"

namespace clvet::twin {
namespace {

constexpr uint64_t kLargestSharedBuffer = uint64_t{1} << 20;
constexpr uint64_t kMaxUnreadBytes = uint64_t{16} << 20;

/// Oldest first. The state's lock guards it.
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

/// Whether the batch is sure to end without anything more from the application.
bool ends_by_itself(const Batch& batch, const State& state) {
  return !Order::is_gated(batch.last_position) && !state.unmodelled.ordering;
}

cl_int status_of(const Batch& batch) {
  return query<cl_int>(driver().clGetEventInfo, batch.last_event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS)
      .value_or(CL_INVALID_EVENT);
}

void note_unread(const Batch& batch, const char* why) {
  for (const Batch::Entry& entry : batch.entries) {
    const std::string* name = entry.launch->kernel->name;
    check_and_report(Skipped{"kernel '" + *name + "'", why, {}, entry.launch->call_stack, name});
  }
}

void read_batch(Batch& batch) {
  Context& context = *batch.queue->context;
  cl_command_queue queue = Workspace::reading_queue(context, batch.queue->device->id());
  const auto bytes = std::make_unique_for_overwrite<std::byte[]>(batch.used);
  if (queue == nullptr || driver().clEnqueueReadBuffer(queue, batch.reports.memory.get(), CL_TRUE, 0, batch.used,
                                                       bytes.get(), 0, nullptr, nullptr) != CL_SUCCESS) {
    return note_unread(batch, "its twin's report could not be read");
  }
  if (batch.padded) return announce_canaries(*batch.padded, {bytes.get(), batch.used});
  bool is_blank = true;
  for (const Batch::Entry& entry : batch.entries) {
    const size_t slots = entry.twin->slots.size();
    const Report report({bytes.get() + entry.offset, twin_abi::report_size(slots)}, slots, entry.launch->range);
    is_blank &= report.is_blank();
    announce_report(*entry.launch, *entry.twin, report);
    if (!entry.twin->has_unchecked_accesses) entry.launch->kernel->tally->report_was_read();
  }
  if (is_blank) Workspace::return_report_buffer(context, std::move(batch.reports));
}

void read_those_finished(std::list<Batch> taken) {
  for (Batch& batch : taken) {
    const cl_int status = status_of(batch);
    if (status == CL_COMPLETE) {
      read_batch(batch);
    } else if (status < 0) {
      note_unread(batch, "the launch ended in an error");
    } else {
      hand_back(std::move(batch));
    }
  }
}

/// A driver may show a launch as running for a moment after a later command has returned.
void wait_and_read(std::list<Batch> taken) {
  for (const Batch& batch : taken) {
    cl_event event = batch.last_event.get();
    if (status_of(batch) > CL_COMPLETE && ends_by_itself(batch, *LockedState())) driver().clWaitForEvents(1, &event);
  }
  read_those_finished(std::move(taken));
}

}  // namespace

Batch take_batch(const Command& command, uint64_t report_size) {
  uint64_t size = report_size;
  {
    const LockedState state;
    const auto latest = std::ranges::find(batches().rbegin(), batches().rend(), command.queue, &Batch::queue);
    if (latest != batches().rend() && continues(*latest, command)) {
      if (latest->used + report_size <= latest->reports.size) {
        Batch batch = std::move(*latest);
        batches().erase(std::next(latest).base());
        unread_bytes -= batch.reports.size;
        return batch;
      }
      size = std::max(size, std::min(4 * latest->reports.size, kLargestSharedBuffer));
    }
  }
  return {.queue = command.queue, .reports = Workspace::take_report_buffer(*command.queue->context, size)};
}

void hand_back(Batch batch) {
  if (batch.entries.empty() && !batch.padded) return;
  const LockedState state;
  unread_bytes += batch.reports.size;
  batches().push_back(std::move(batch));
}

void collect_reports(Collect which) {
  if (unread_bytes == 0) return;
  wait_and_read(take_batches(
      [](const Batch& batch, const State& state) { return state.order.is_complete(batch.last_position.tick); }));
  if (which == Collect::all_possible) wait_and_read(take_batches(ends_by_itself));
  if (which != Collect::awaited) read_those_finished(take_batches([](const Batch&, const State&) { return true; }));
  release_what_was_put_aside();
}

// This is the one wait that clvet adds. Half the backlog stays queued, so the device does not run dry.
void limit_backlog() {
  if (unread_bytes <= kMaxUnreadBytes) return;
  wait_and_read(take_batches([](const Batch& batch, const State& state) {
    return unread_bytes > kMaxUnreadBytes / 2 && ends_by_itself(batch, state);
  }));
}

void abandon_reports(const Context* context) {
  if (unread_bytes == 0) return;
  const auto belongs = [&](const Batch& batch, const State&) {
    return context == nullptr || batch.queue->context.get() == context;
  };
  for (const Batch& batch : take_batches(belongs))
    note_unread(batch, "the application never waited for the launch, so its twin's report was not read");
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
