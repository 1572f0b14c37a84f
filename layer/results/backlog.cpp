#include "layer/results/backlog.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <optional>
#include <utility>

#include "common/base/forever.hpp"
#include "layer/model/state.hpp"

namespace clvet::results {
namespace {

using std::chrono::milliseconds;

constexpr uint64_t kMostBytesHeld = uint64_t{512} << 20;
constexpr size_t kMostJobs = 2048;
constexpr int64_t kLongestPatience = 4000;
constexpr int64_t kShortestPatience = 50;
constexpr milliseconds kLongestWaitForRoom{60'000};

/// A command that outlasts this many milliseconds may be waiting for the host, so each one that does halves it.
constinit std::atomic<int64_t> patience{kLongestPatience};

struct WaitingJob {
  std::shared_ptr<Job> job;
  bool is_being_polled = false;
  bool may_hold_others = true;
};

// The state's lock guards both.
constinit uint64_t waiting_bytes = 0;
std::list<WaitingJob>& waiting_jobs() {
  static Forever<std::list<WaitingJob>> jobs;
  return *jobs;
}

bool talks_to_host(const Command& command) {
  const auto has_atomics = [](const Access& access) { return (access.memory->flags & CL_MEM_SVM_ATOMICS) != 0; };
  return command.launch && std::ranges::any_of(command.accesses, has_atomics);
}

bool follows(const Command& command, const Job& job, const Order& order) {
  return order.is_complete(job.position.tick) || order.precedes(job.position.tick, command.position);
}

/// Returns the next job that no other thread is looking at.
std::list<WaitingJob>::iterator claim_next(std::list<WaitingJob>::iterator from) {
  const auto is_free = [](const WaitingJob& each) {
    return !each.is_being_polled && !Order::is_gated(each.job->position);
  };
  const auto found = std::find_if(from, waiting_jobs().end(), is_free);
  if (found != waiting_jobs().end()) found->is_being_polled = true;
  return found;
}

bool backlog_has_room() { return waiting_bytes <= kMostBytesHeld && waiting_jobs().size() < kMostJobs; }

/// Jobs that are merely slow end by themselves. If they do not, clvet stops counting on that.
void wait_for_room() {
  static constinit std::atomic<bool> has_waited_in_vain{false};
  std::shared_ptr<Job> latest;
  {
    const LockedState state;
    if (backlog_has_room() || has_waited_in_vain) return;
    WaitingJob& last = waiting_jobs().back();
    if (last.job->is_unattended || !last.may_hold_others || std::exchange(last.is_being_polled, true)) return;
    latest = last.job;
  }
  has_waited_in_vain = !latest->wait(kLongestWaitForRoom);
  {
    const LockedState state;
    std::ranges::find(waiting_jobs(), latest, &WaitingJob::job)->is_being_polled = false;
  }
  finish_ended_jobs();
}

}  // namespace

std::unique_ptr<Job> start_job(const Command& command) {
  auto job = std::make_unique<Job>(command);
  {
    const LockedState state;
    const auto is_held_up_by = [&](const WaitingJob& waiting) {
      const Job& earlier = *waiting.job;
      return earlier.is_unattended && !state->order.is_complete(earlier.position.tick) &&
             follows(command, earlier, state->order);
    };
    job->is_unattended = this_thread.in_event_callback || state->unmodelled.ordering ||
                         Order::is_gated(command.position) || talks_to_host(command) ||
                         std::ranges::any_of(waiting_jobs(), is_held_up_by);
  }
  if (!job->is_unattended) wait_for_room();
  const LockedState state;
  job->has_room = backlog_has_room();
  return job;
}

bool try_to_wait(Job& job) {
  if (job.is_unattended) return job.wait(milliseconds(0));
  if (job.wait(milliseconds(patience))) return true;
  patience = std::max(patience / 2, kShortestPatience);
  return false;
}

void hand_over(std::unique_ptr<Job> job) {
  if (!job->has_room || try_to_wait(*job)) return job->when_ended();
  WaitingJob waiting;
  const LockedState state;
  // Another thread may have put a command that waits for a user event in front of the reads.
  const Timeline& timeline = job->queue->timeline;
  waiting.may_hold_others =
      timeline.out_of_order || timeline.floor.tick == job->position.tick || !Order::has_gated_command(timeline);
  waiting_bytes += job->bytes_held();
  waiting.job = std::move(job);
  waiting_jobs().push_back(std::move(waiting));
}

void finish_ended_jobs() {
  if (this_thread.in_event_callback) return;
  std::vector<std::shared_ptr<Job>> ended;  // These are released after the lock.
  std::optional<LockedState> state(std::in_place);
  for (auto next = claim_next(waiting_jobs().begin()); next != waiting_jobs().end(); next = claim_next(next)) {
    std::shared_ptr<Job> job = next->job;
    const bool is_due = (*state)->order.is_complete(job->position.tick) && next->may_hold_others;
    state.reset();
    const bool has_ended = job->wait(milliseconds(is_due ? patience.load() : 0));
    if (has_ended) job->when_ended();
    state.emplace();
    next->is_being_polled = false;
    if (has_ended) waiting_bytes -= job->bytes_held();
    if (has_ended) ended.push_back(std::move(job));
    next = has_ended ? waiting_jobs().erase(next) : std::next(next);
  }
}

std::vector<std::shared_ptr<const Job>> jobs_to_wait_for(const Command& command) {
  std::vector<std::shared_ptr<const Job>> jobs;
  const LockedState state;
  for (const WaitingJob& waiting : waiting_jobs()) {
    const Job& job = *waiting.job;
    const bool is_in_order = job.queue == command.queue && !job.queue->timeline.out_of_order;
    if (is_in_order || !waiting.may_hold_others || Order::is_behind_failed_gate(job.position)) continue;
    const auto overwrites = [&](const Access& access) { return access.writes && job.reads_from(access.storage()); };
    if (follows(command, job, state->order) && std::ranges::any_of(command.accesses, overwrites)) {
      jobs.push_back(waiting.job);
    }
  }
  return jobs;
}

size_t abandon_jobs() {
  // The driver may still write to their memory.
  static Forever<std::list<WaitingJob>> abandoned;
  const LockedState state;
  const size_t before = abandoned->size();
  for (auto next = waiting_jobs().begin(); next != waiting_jobs().end();) {
    const auto job = next++;
    if (job->is_being_polled) continue;
    waiting_bytes -= job->job->bytes_held();
    abandoned->splice(abandoned->end(), waiting_jobs(), job);
  }
  return abandoned->size() - before;
}

}  // namespace clvet::results
