#include "layer/launch/repeat.hpp"

#include <span>
#include <utility>

#include "layer/launch/submit.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/report/count_launch.hpp"
#include "layer/report/tally.hpp"
#include "layer/track/commands.hpp"
#include "layer/track/flushes.hpp"
#include "layer/track/handles.hpp"
#include "layer/track/repeated_arguments.hpp"

namespace clvet::launch {
namespace {

/// Threads that share the state's lock need those of the queue and the storages too.
class LockedObjects {
 public:
  LockedObjects(const PreparedLaunch& prepared, const LockedState& state)
      : locked_(state.may_have_company() ? &prepared : nullptr) {
    if (locked_ != nullptr) lock(prepared);
  }
  ~LockedObjects() {
    if (locked_ != nullptr) unlock(*locked_);
  }
  LockedObjects(const LockedObjects&) = delete;
  LockedObjects& operator=(const LockedObjects&) = delete;

 private:
  [[gnu::noinline]] static void lock(const PreparedLaunch& prepared) {
    prepared.command.queue->lock.lock();
    for (const Storage* storage : prepared.storages) storage->lock.lock();
  }
  [[gnu::noinline]] static void unlock(const PreparedLaunch& prepared) {
    for (const Storage* storage : prepared.storages) storage->lock.unlock();
    prepared.command.queue->lock.unlock();
  }

  const PreparedLaunch* locked_;
};

struct StorageCounts {
  explicit StorageCounts(const PreparedLaunch& prepared) {
    for (const Storage* storage : prepared.storages) {
      changes += storage->changes;
      accesses_recorded += storage->accesses_recorded;
    }
  }

  uint64_t changes = 0;
  uint64_t accesses_recorded = 0;
};

/// Returns false if a check would have something to say of the list.
[[gnu::noinline]] bool read_wait_list(const call::EnqueueNDRangeKernel& call, const State& state, Command& command) {
  const cl_uint count = call.num_events_in_wait_list;
  if ((call.event_wait_list == nullptr) != (count == 0) || count > track::kMaxListLength) return false;
  command.waits.clear();
  for (cl_event handle : std::span(call.event_wait_list, count)) {
    const Event* event = state.find<Event>(handle);
    if (event == nullptr || !event->usable() || event->context != command.queue->context) return false;
    command.waits.push_back(event->position);
  }
  return true;
}

}  // namespace

[[gnu::flatten]] bool Repeat::begin(const call::EnqueueNDRangeKernel& call, CallStack place, LockedState& lock) {
  const bool has_waits = call.event_wait_list != nullptr || call.num_events_in_wait_list != 0;
  const Kernel* kernel = nullptr;
  do {
    kernel = track::kernel_of_this_thread(*lock, call.kernel);
    auto* all = kernel != nullptr ? kernel->attached.find<PreparedLaunches>() : nullptr;
    const auto* found = all != nullptr ? all->find(call, place, *kernel) : nullptr;
    prepared_ = found != nullptr ? found->get() : nullptr;
    if (prepared_ == nullptr) return false;
  } while ((has_waits || !prepared_->may_share_state) && lock.make_exclusive());
  Command& command = prepared_->command;
  Launch& launch = *command.launch;
  prepared_->is_in_use.store(true, std::memory_order_relaxed);
  launch.kernel = share(*kernel);

  const LockedObjects objects(*prepared_, lock);
  const StorageCounts counts(*prepared_);
  if (launch.changes != lock->changes() + kernel->changes + counts.changes) return false;
  if (lock->has_used_stack_memory && !passes_checks(CallRepeated{}, *lock)) return false;
  if ((has_waits || !command.waits.empty()) && !read_wait_list(call, *lock, command)) return false;

  // In order, a launch that follows itself has nothing new to be ordered with.
  earlier_accesses_ = counts.accesses_recorded;
  const bool follows_itself =
      std::exchange(prepared_->accesses_after_last_run, PreparedLaunch::kDisturbed) == earlier_accesses_;
  if (follows_itself) previous_run_ = {command.position.tick, launch.number};
  track::append(command, lock);
  if ((!follows_itself || has_waits) && !passes_repeat_checks(command, *lock)) {
    // The place that it took stays empty, like that of a command which the driver refuses. This outdates the launch.
    --launch.changes;
    return false;
  }
  if (has_waits) track::note_unflushed_waits(command, *lock, {call.event_wait_list, call.num_events_in_wait_list});
  prepared_->was_repeated = true;
  launch.number = lock.increment(kernel->tally->started);
  return true;
}

[[gnu::flatten]] void Repeat::end(cl_int status, cl_event event) {
  const Launch& launch = *command().launch;
  if (status != CL_SUCCESS) return count_refused_launch(command().launch);
  if (!launch.verdict) count_submitted(launch);

  const bool may_share = prepared_->may_share_state && event == nullptr;
  LockedState lock(may_share ? LockedState::Hold::shared : LockedState::Hold::exclusive);
  if (launch.kernel->last_thread != this_thread.number) lock.make_exclusive();
  if (launch.verdict) lock.increment(launch.kernel->tally->proven_again);
  const LockedObjects objects(*prepared_, lock);
  const bool is_undisturbed = StorageCounts(*prepared_).accesses_recorded == earlier_accesses_;
  if (is_undisturbed && previous_run_.number != 0 && launch.kernel->last_thread == this_thread.number) {
    track::commit_again(command(), prepared_->storages, previous_run_, lock, event);
    prepared_->accesses_after_last_run = earlier_accesses_;
    return;
  }
  track::commit(command(), lock, event);
  if (is_undisturbed && prepared_->may_share_state) {
    prepared_->accesses_after_last_run = earlier_accesses_ + command().accesses.size();
  }
}

void Repeat::give_back() {
  // The kernel owns the prepared launch, so it goes last.
  const std::shared_ptr<const Kernel> kernel = std::move(prepared_->command.launch->kernel);
  prepared_->is_in_use.store(false, std::memory_order_release);
}

}  // namespace clvet::launch
