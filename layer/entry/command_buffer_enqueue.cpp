#include "layer/entry/command_buffer_enqueue.hpp"

#include <algorithm>
#include <utility>

#include "layer/entry/call_fields.hpp"
#include "layer/entry/mutable_dispatch.hpp"
#include "layer/entry/recorded_command.hpp"
#include "layer/launch/plan.hpp"
#include "layer/launch/twin/owned_handle.hpp"
#include "layer/report/count_launch.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/command_buffers.hpp"
#include "layer/track/commands.hpp"
#include "layer/track/unmodelled.hpp"

namespace clvet {
namespace {

/// Says whether the command may need a twin, or may have to be kept from the driver. The state must be locked.
bool needs_own_enqueue(const StoredCommand& command) {
  if (!command.launch) return std::ranges::any_of(command.allocations, &Memory::destroyed);
  const auto is_doubtful = [](const KernelArgument& argument) {
    if (argument.kind == KernelArgument::Kind::unset) return true;
    return argument.kind == KernelArgument::Kind::svm && (!argument.object || argument.object->destroyed);
  };
  return launch::may_need_twin(*command.launch) || std::ranges::any_of(command.launch->arguments(), is_doubtful);
}

class BufferEnqueue {
 public:
  BufferEnqueue(const call::EnqueueCommandBufferKHR& call, CommandBuffer buffer)
      : call_(call), buffer_(std::move(buffer)), enqueued_(this_thread.frame->call_stack()) {
    rebind_addresses(call.command_buffer, buffer_);
    const LockedState state;
    for (cl_event event : wait_list_of(call)) waits_.push_back(state->find<Event>(event)->position);
    queues_ = buffer_.queues;
    if (call.queues != nullptr) {
      queues_.clear();
      for (cl_command_queue queue : std::span(call.queues, call.num_queues))
        queues_.push_back(state->share<Queue>(queue));
    }
    const auto needs_it = [](const auto& command) { return needs_own_enqueue(*command); };
    const bool is_deep = settings().mode == Mode::deep;
    replays = (is_deep || std::ranges::any_of(buffer_.commands, needs_it)) && can_replay();
  }

  /// Says whether clvet knows what the commands do, and where.
  bool is_followed() const {
    const auto has_same_device = [](const auto& a, const auto& b) {
      return a->device == b->device && a->context == b->context;
    };
    return !buffer_.has_unknown_updates && std::ranges::equal(queues_, buffer_.queues, has_same_device);
  }

  bool will_run_commands() const {
    return buffer_.is_finalized && (!buffer_.commands.empty() || buffer_.has_unknown_commands);
  }

  /// Enqueues the commands in the driver's place, or else follows the buffer that the driver has taken.
  cl_int run() {
    track::note_written(buffer_.named_by_unknown_commands);
    for (const auto& command : buffer_.commands) {
      CommandRun run{.recorded = *command,
                     .queue = queues_[command->queue]->id(),
                     .enqueued = enqueued_,
                     .waits = positions_of(command->after),
                     .is_submitted = !replays};
      if (replays) run.wait_list = events_of(command->after);
      if (const cl_int status = run_recorded_command(run); status != CL_SUCCESS) return status;
      positions_.push_back(run.position);
      events_.emplace_back(run.event);
    }
    const cl_int status = replays ? enqueue_marker() : CL_SUCCESS;
    if (status == CL_SUCCESS) record_end();
    return status;
  }

  void count_as_unchecked() const {
    for (const auto& command : buffer_.commands) {
      if (command->launch) count_launch(*command->launch, Unchecked{Unchecked::Cause::in_command_buffer});
    }
  }

  bool replays = false;

 private:
  /// An enqueue that breaks a rule goes to the driver, so that the application gets the driver's own answer.
  bool can_replay() const {
    const auto can_repeat = [](const auto& command) {
      return !command->launch || command->launch->bindings->can_be_repeated();
    };
    const bool has_sound_lists = (call_.queues == nullptr) == (call_.num_queues == 0) &&
                                 (call_.event_wait_list == nullptr) == (call_.num_events_in_wait_list == 0);
    if (!has_sound_lists || !buffer_.is_finalized || buffer_.has_unknown_commands || buffer_.commands.empty())
      return false;
    return is_followed() && std::ranges::all_of(buffer_.commands, can_repeat);
  }

  // A command that follows no other in its buffer follows the application's wait list.
  std::vector<Position> positions_of(const CommandIndices& commands) const {
    if (commands.empty()) return waits_;
    std::vector<Position> positions;
    for (const size_t index : commands) positions.push_back(positions_[index]);
    return positions;
  }

  std::vector<cl_event> events_of(const CommandIndices& commands) const {
    const std::span<const cl_event> given = wait_list_of(call_);
    if (commands.empty()) return {given.begin(), given.end()};
    std::vector<cl_event> events;
    for (const size_t index : commands) events.push_back(events_[index].get());
    return events;
  }

  cl_int enqueue_marker() const {
    // The application may flush only the queue of the event, whose commands can wait for those of the others.
    if (queues_.size() > 1) {
      for (const auto& queue : queues_) driver().clFlush(queue->id());
    }
    const std::vector<cl_event> last = events_of(buffer_.last);
    return driver().clEnqueueMarkerWithWaitList(queues_[0]->id(), last.size(), last.data(), call_.event);
  }

  /// Records the command that the application's event stands for.
  void record_end() const {
    Command end(std::pmr::get_default_resource());
    end.call_stack = enqueued_;
    const std::vector<Position> last = positions_of(buffer_.last);
    end.waits.assign(last.begin(), last.end());
    for (const auto& memory : buffer_.named_by_unknown_commands) {
      end.accesses.push_back({memory, Region::of(memory->bytes()), true, Certainty::possible});
    }
    const LockedState lock;
    track::place(end, lock, queues_[0]->id(), {});
    track::commit(end, lock, event_made_by(call_));
  }

  const call::EnqueueCommandBufferKHR& call_;
  CommandBuffer buffer_;
  CallStack enqueued_;
  std::vector<std::shared_ptr<const Queue>> queues_;
  std::vector<Position> waits_;
  std::vector<Position> positions_;  // by command, like the next
  std::vector<twin::Owned<cl_event>> events_;
};

void allow_for_unknown_buffer() {
  const std::string_view name = name_of(CallId::EnqueueCommandBufferKHR);
  track::note_unmodelled_call(name);
  track::allow_for_unknown_wait(name);
  track::allow_for_unknown_writes(name);
}

cl_int forward_buffer(const call::EnqueueCommandBufferKHR& call, const Dispatch& next,
                      std::optional<BufferEnqueue>& enqueue) {
  const bool is_followed = enqueue && enqueue->is_followed();
  catch_exceptions([&] {
    if (!is_followed) return allow_for_unknown_buffer();
    if (enqueue->will_run_commands()) track::allow_for_unguarded_command(name_of(call.kId));
  });
  const cl_int status = call.forward(next);
  if (status != CL_SUCCESS || !enqueue || has_given_up()) return status;
  catch_exceptions([&] {
    if (!is_followed) return enqueue->count_as_unchecked();
    enqueue->run();
  });
  return status;
}

}  // namespace

cl_int enqueue_command_buffer(call::EnqueueCommandBufferKHR call, const Dispatch& next) {
  std::optional<BufferEnqueue> enqueue;
  catch_exceptions([&] {
    if (auto buffer = track::copy_of_command_buffer(call.command_buffer)) enqueue.emplace(call, std::move(*buffer));
  });
  if (!enqueue || !enqueue->replays) return forward_buffer(call, next, enqueue);

  // After an internal error some of the commands may have run, so the driver must not run them all again.
  cl_int status = CL_OUT_OF_HOST_MEMORY;
  catch_exceptions([&] {
    status = enqueue->run();
    enqueue.reset();
    twin::run_deferred_releases();
  });
  return status;
}

}  // namespace clvet
