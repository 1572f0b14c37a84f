#include "layer/postmortem/watchdog/progress.hpp"

#include <algorithm>

#include "layer/model/state.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/postmortem/watchdog/launch_events.hpp"

namespace clvet::watchdog {
namespace {

struct Sampled : CommandProgress {
  const WatchedLaunch* watched = nullptr;
  cl_int status = CL_QUEUED;  // Only a watched launch has one.
};

using Lane = std::vector<Sampled>;

std::vector<cl_int> statuses_of(const std::vector<WatchedLaunch>& launches) {
  std::vector<cl_int> statuses(launches.size(), CL_QUEUED);
  for (size_t index = 0; index < launches.size(); ++index) {
    driver().clGetEventInfo(launches[index].event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int),
                            &statuses[index], nullptr);
  }
  return statuses;
}

std::map<uint32_t, Lane> lanes_of(const std::vector<WatchedLaunch>& launches, const std::vector<cl_int>& statuses,
                                  const Order& order) {
  std::map<uint64_t, Sampled> by_sequence;
  for (size_t index = 0; index < launches.size(); ++index) {
    const WatchedLaunch& each = launches[index];
    by_sequence[each.command.sequence] = {{each.command, Progress::unknown, 0, each.launch}, &each, statuses[index]};
  }
  for (const CommandInFlight& command : recorder::commands_in_flight()) by_sequence[command.sequence].command = command;

  std::map<uint32_t, Lane> lanes;
  for (const auto& [sequence, each] : by_sequence) {
    if (!order.is_complete(each.command.tick)) lanes[each.command.tick.lane].push_back(each);
  }
  for (auto& [number, lane] : lanes) {
    std::ranges::sort(lane, {}, [](const Sampled& each) { return each.command.tick.sequence; });
  }
  return lanes;
}

/// A lane runs in order. What runs lies after the last launch that has ended, and not after the first that has not.
void judge_lane(Lane& lane, const Order& order) {
  size_t first = 0;
  for (size_t index = 0; index < lane.size(); ++index) {
    if (lane[index].status <= CL_COMPLETE) first = index + 1;
    if (lane[index].status == CL_RUNNING) first = index;
  }
  size_t end = first;
  while (end < lane.size() && lane[end].watched == nullptr) ++end;
  end = std::min(end + 1, lane.size());
  for (size_t index = 0; index < lane.size(); ++index)
    lane[index].progress = index < first ? Progress::ended : Progress::waiting;
  if (first == end) return;

  // A transfer is soon over, so only launches are suspected.
  const std::span<Sampled> suspects = std::span(lane).subspan(first, end - first);
  const auto is_launch = [](const Sampled& each) { return each.command.kernel != nullptr; };
  const auto launches = std::ranges::count_if(suspects, is_launch);

  const Tick start = suspects.front().command.tick;
  const bool follows_end = first > 0 ? lane[first - 1].command.tick.sequence + 1 == start.sequence
                                     : order.is_complete({start.lane, start.sequence - 1});
  const bool has_no_gaps = follows_end && suspects.back().command.tick.sequence - start.sequence + 1 == suspects.size();
  const bool is_certain =
      suspects.front().status == CL_RUNNING || (launches == 1 && has_no_gaps && suspects.back().watched != nullptr);
  for (Sampled& each : suspects) {
    each.progress = !is_launch(each) ? Progress::unknown : is_certain ? Progress::running : Progress::perhaps_running;
  }
}

/// Some drivers never say that a command is running, so the first of a lane is taken to, unless something holds it.
bool is_held_back(const Sampled& each, const std::map<uint32_t, Lane>& lanes, const Order& order) {
  if (each.watched == nullptr || each.status == CL_RUNNING) return false;
  if (Order::is_gated(each.watched->position)) return true;
  return std::ranges::any_of(lanes, [&](const auto& entry) {
    const auto is_open = [](const Sampled& other) {
      return other.command.kernel != nullptr && other.progress != Progress::ended;
    };
    const auto other = std::ranges::find_if(entry.second, is_open);
    return entry.first != each.command.tick.lane && other != entry.second.end() &&
           order.precedes(other->command.tick, each.watched->position);
  });
}

}  // namespace

std::vector<CommandProgress> ProgressSampler::sample() {
  const std::vector<WatchedLaunch> launches = [] {
    const LockedState lock;
    return watched_launches();
  }();
  const std::vector<cl_int> statuses = statuses_of(launches);
  const Clock::time_point now = Clock::now();

  const LockedState state;
  std::map<uint32_t, Lane> lanes = lanes_of(launches, statuses, state->order);
  for (auto& [number, lane] : lanes) judge_lane(lane, state->order);

  std::vector<CommandProgress> commands;
  std::map<uint64_t, Clock::time_point> still_running;
  for (auto& [number, lane] : lanes) {
    for (Sampled& each : lane) {
      const bool may_run = each.progress == Progress::running || each.progress == Progress::perhaps_running;
      if (may_run && is_held_back(each, lanes, state->order)) {
        each.progress = Progress::waiting;
      } else if (may_run) {
        const Clock::time_point since = running_since_.try_emplace(each.command.sequence, now).first->second;
        still_running[each.command.sequence] = since;
        each.seconds = std::chrono::duration<double>(now - since).count();
      }
      recorder::note_progress(each, each.watched != nullptr ? &each.watched->entry : nullptr);
      commands.push_back(static_cast<const CommandProgress&>(each));
    }
  }
  running_since_ = std::move(still_running);
  return commands;
}

}  // namespace clvet::watchdog
