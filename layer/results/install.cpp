#include "layer/results/install.hpp"

#include <algorithm>
#include <map>

#include "common/base/forever.hpp"
#include "common/base/text.hpp"
#include "common/formats/paths.hpp"
#include "layer/model/events.hpp"
#include "layer/report/terminal.hpp"
#include "layer/results/backlog.hpp"
#include "layer/results/capturing.hpp"
#include "layer/results/local_memory.hpp"
#include "layer/results/new_memory.hpp"
#include "layer/results/recording.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::results {
namespace {

/// Holds what belongs to an enqueue while its call lasts.
struct WatchedCall {
  std::unique_ptr<Job> job;  // null when the command only has to wait for earlier reads
  std::shared_ptr<Recording> recording;
  std::shared_ptr<Capturing> capturing;
  std::vector<std::shared_ptr<const Job>> earlier_jobs;
  std::vector<cl_event> waits;
  cl_event local_memory_filled = nullptr;
  std::vector<size_t> chosen_local;
  cl_event own_event = nullptr;
  cl_event* event_place = nullptr;  // where the driver puts the command's event
  cl_event event = nullptr;         // with a reference of clvet's
};

/// The state's lock guards this.
std::map<const CallFrame*, std::unique_ptr<WatchedCall>>& watched_calls() {
  static Forever<std::map<const CallFrame*, std::unique_ptr<WatchedCall>>> calls;
  return *calls;
}

bool captures() { return !settings().capture.empty() || !settings().captured_launches.empty(); }
bool records() { return !settings().results.empty(); }

bool is_asked_for() {
  return records() || captures() || settings().choices != Choices::by_driver ||
         !environment_value(stored::kReplayVariable).empty();
}

/// Drivers pick large groups, so a small one shows what depends on their choice.
std::vector<size_t> other_group_size(const Launch& launch) {
  constexpr size_t kLargestChoice = 7;
  if (settings().choices != Choices::second || !launch.runs || launch.range.local_given) return {};
  std::vector<size_t> local(launch.range.dimensions, 1);
  const uint64_t width = launch.range.global[0];
  for (size_t size = 2; size <= std::min(kLargestChoice, launch.target->max_group_size) && size < width; ++size) {
    if (width % size == 0) local[0] = size;
  }
  return local;
}

void append_events(std::vector<cl_event>& events, const std::vector<cl_event>& more) {
  events.insert(events.end(), more.begin(), more.end());
}

/// Returns null when the call is left alone.
WatchedCall* watch_call(const Command& command, const CallFrame& frame, std::span<const cl_event> waits) {
  if (command.accesses.empty() && !command.launch) return nullptr;
  finish_ended_jobs();
  auto watched = std::make_unique<WatchedCall>();
  watched->waits.assign(waits.begin(), waits.end());
  watched->earlier_jobs = jobs_to_wait_for(command);
  for (const auto& earlier : watched->earlier_jobs) append_events(watched->waits, earlier->read_events());

  std::unique_ptr<Job> job = start_job(command);
  job->read_after(watched->waits);
  if (records()) watched->recording = Recording::start(command, *job);
  if (captures()) watched->capturing = Capturing::start(command, *job);
  if (command.queue->timeline.out_of_order) append_events(watched->waits, job->read_events());
  if (watched->recording || watched->capturing) watched->job = std::move(job);

  if (command.launch && command.launch->runs && settings().choices != Choices::by_driver) {
    watched->chosen_local = other_group_size(*command.launch);
    watched->local_memory_filled = fill_local_memory(command, watched->waits);
    if (watched->local_memory_filled != nullptr) watched->waits.push_back(watched->local_memory_filled);
  }
  const LockedState state;
  return (watched_calls()[&frame] = std::move(watched)).get();
}

template <class Call>
void prepare_call(Forwarding<Call>& forwarding) {
  Call& call = forwarding.call;
  const bool has_sound_list = (call.num_events_in_wait_list == 0) == (call.event_wait_list == nullptr);
  if (forwarding.command == nullptr || !has_sound_list) return;
  WatchedCall* watched =
      watch_call(*forwarding.command, forwarding.frame, {call.event_wait_list, call.num_events_in_wait_list});
  if (watched == nullptr) return;
  if (watched->waits.size() != call.num_events_in_wait_list) {
    call.num_events_in_wait_list = static_cast<cl_uint>(watched->waits.size());
    call.event_wait_list = watched->waits.data();
  }
  if constexpr (requires { call.local_work_size; }) {
    if (!watched->chosen_local.empty()) call.local_work_size = watched->chosen_local.data();
  }
  if (!watched->job) return;
  if (call.event == nullptr) {
    call.event = &watched->own_event;
    forwarding.frame.event_is_clvets = true;
  }
  watched->event_place = call.event;
}

/// Returns true if the event is clvet's own, which the state must not hear of.
bool take_event(bool was_accepted) {
  WatchedCall* watched = nullptr;
  {
    const LockedState state;
    const auto found = watched_calls().find(this_thread.frame);
    if (found == watched_calls().end() || found->second->event_place == nullptr) return false;
    watched = found->second.get();
  }
  const bool is_own = watched->event_place == &watched->own_event;
  if (was_accepted) watched->event = *watched->event_place;
  if (watched->event != nullptr && !is_own) driver().clRetainEvent(watched->event);
  return is_own;
}

template <class Call>
void keep_event(Forwarded<Call>& forwarded) {
  // Only a map returns a pointer, and it gets no job.
  if constexpr (std::same_as<ResultOf<Call>, cl_int>) {
    if (take_event(forwarded.result == CL_SUCCESS)) forwarded.call.event = nullptr;
  }
}

void finish_call(const Command& command, const CallFrame& frame) {
  std::unique_ptr<WatchedCall> watched;
  {
    const LockedState state;
    if (auto node = watched_calls().extract(&frame)) watched = std::move(node.mapped());
  }
  if (watched && watched->local_memory_filled != nullptr) driver().clReleaseEvent(watched->local_memory_filled);
  if (!watched || !watched->job) return;
  Job& job = *watched->job;
  if (watched->event != nullptr) {
    job.follow_command(watched->event);
    if (watched->recording) watched->recording->read_outputs(command, job, watched->chosen_local);
    if (watched->capturing) watched->capturing->read_outputs(command, job);
  }
  job.when_ended = [&job, recording = watched->recording, capturing = watched->capturing] {
    if (capturing) capturing->finish();
    if (recording) recording->write(job.command_succeeded());
  };
  hand_over(std::move(watched->job));
}

template <class Call>
void after_call(Returned<Call>& returned) {
  if (returned.command != nullptr) finish_call(*returned.command, returned.frame);
}

template <class Call>
concept EnqueuesWithEvents = requires(Call call) {
  call.command_queue;
  call.event_wait_list;
  call.event;
};

template <class Call>
void observe_end_of_call() {
  if constexpr (EnqueuesWithEvents<Call>) observe(after_call<Call>);
}

template <class Call>
void observe_start_of_call() {
  if constexpr (EnqueuesWithEvents<Call>) {
    observe(prepare_call<Call>);
    observe(keep_event<Call>);
  }
}

void on_exiting(Exiting& /*event*/) {
  const size_t lost = abandon_jobs();
  if (!records()) return;
  if (lost != 0) warn("--results leaves out " + counted(lost, "command") + " that the program never waited for");
  ResultsFile::close_all();
}

/// A run that makes no command must leave a file too.
void start_recording() {
  if (records() && environment_value(stored::kResultsByTestVariable).empty()) ResultsFile::for_region(0);
}

}  // namespace

void install_before_guards() {
  if (!is_asked_for()) return;
  forbid_repeats();
#define CLVET_CALL(name, result, parameters, arguments) observe_end_of_call<call::name>();
#include "generated/call_list.inc"
#include "generated/extension_call_list.inc"
#undef CLVET_CALL
  observe_new_svm();
  observe<Completed>([](Completed& completed) {
    if (!completed.in_callback) finish_ended_jobs();
  });
}

void install_after_guards() {
  if (!is_asked_for()) return;
#define CLVET_CALL(name, result, parameters, arguments) observe_start_of_call<call::name>();
#include "generated/call_list.inc"
#include "generated/extension_call_list.inc"
#undef CLVET_CALL
  observe_new_memory_objects();
  observe_contexts_for_local_memory();
  if (captures()) observe_findings_for_capture();
  observe<ObjectDestroyed>([](ObjectDestroyed& destroyed) {
    if (destroyed.object.type == ObjectType::queue) finish_ended_jobs();
  });
  observe(on_exiting);
  observe<Forked>([](Forked&) {
    abandon_jobs();
    ResultsFile::forget_all();
    start_recording();
  });
  start_recording();
}

}  // namespace clvet::results
