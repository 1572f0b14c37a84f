#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "common/base/forever.hpp"
#include "layer/model/events.hpp"
#include "layer/postmortem/recorder/calls.hpp"
#include "layer/postmortem/recorder/notes.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::recorder {
namespace {

/// The state's lock guards this, and those who share that lock have a lane to themselves. The commands of a lane
/// complete in order, so only the first of each is examined.
struct CommandsByLane {
  std::vector<std::deque<CommandInFlight>> by_lane;
  std::vector<uint32_t> busy_lanes;
  SpinLock busy_lanes_lock;
  std::atomic<uint32_t> next_slot{0};
};

CommandsByLane& commands_by_lane() {
  static Forever<CommandsByLane> instance;
  return *instance;
}

bool is_listed(const CommandInFlight& command) { return file->commands[command.slot].sequence == command.sequence; }

[[gnu::noinline]] void mark_busy(uint32_t lane) {
  CommandsByLane& all = commands_by_lane();
  if (lane >= all.by_lane.size()) all.by_lane.resize(lane + 1);
  const std::lock_guard lock(all.busy_lanes_lock);
  all.busy_lanes.push_back(lane);
}

/// Takes the file's next slot for the command, and returns the lane's list.
std::deque<CommandInFlight>& list(CommandInFlight& command, CommandEntry entry) {
  CommandsByLane& all = commands_by_lane();
  command.slot = all.next_slot++ % file->commands.size();
  CommandEntry& listed = file->commands[command.slot];
  store_ordered(listed.sequence, 0);
  entry.sequence = 0;
  listed = entry;
  store_ordered(listed.sequence, command.sequence);

  if (command.tick.lane >= all.by_lane.size() || all.by_lane[command.tick.lane].empty()) mark_busy(command.tick.lane);
  std::deque<CommandInFlight>& lane = all.by_lane[command.tick.lane];
  while (!lane.empty() && !is_listed(lane.front())) lane.pop_front();
  return lane;
}

template <class Event>
[[gnu::flatten]] void on_command_enqueued(Event& event) {
  if (event.command.blocking || event.state.order.is_complete(event.command.position.tick)) return;
  auto [command, entry] = describe_command(event.command);
  std::deque<CommandInFlight>& lane = list(command, entry);
  lane.push_back(command);
}

void on_commands_completed(Completed& /*event*/) {
  const LockedState state;
  CommandsByLane& all = commands_by_lane();
  std::erase_if(all.busy_lanes, [&](uint32_t number) {
    std::deque<CommandInFlight>& lane = all.by_lane[number];
    for (; !lane.empty() && state->order.is_complete(lane.front().tick); lane.pop_front()) {
      if (is_listed(lane.front())) store_ordered(file->commands[lane.front().slot].sequence, 0);
    }
    return lane.empty();
  });
}

void forget_commands(Forked& /*event*/) { new (&commands_by_lane()) CommandsByLane(); }

}  // namespace

std::vector<CommandInFlight> commands_in_flight() {
  std::vector<CommandInFlight> commands;
  for (const auto& lane : commands_by_lane().by_lane) std::ranges::copy(lane, std::back_inserter(commands));
  std::ranges::sort(commands, {}, &CommandInFlight::sequence);
  return commands;
}

std::pair<CommandInFlight, CommandEntry> describe_command(const Command& command) {
  const CallFrame& frame = *this_thread.frame;
  const CallEntry& call = entry_of(frame);
  const std::string* kernel = command.launch ? command.launch->kernel->name : nullptr;
  return {{frame.ticket.sequence, command.position.tick, command.call_stack, command.queue->label.number, 0, kernel},
          {frame.ticket.sequence, call.entered, word_of(command.queue->label), call.thread, call.stack, call.name,
           call.call}};
}

void note_progress(const CommandProgress& progress, const CommandEntry* entry) {
  CommandInFlight command = progress.command;
  if (!is_listed(command)) {
    if (entry == nullptr || progress.progress == Progress::ended || progress.progress == Progress::waiting) return;
    std::deque<CommandInFlight>& lane = list(command, *entry);
    lane.insert(std::ranges::lower_bound(lane, command.sequence, {}, &CommandInFlight::sequence), command);
  }
  file->commands[command.slot].progress = static_cast<uint64_t>(progress.progress);
  file->commands[command.slot].running_for = static_cast<uint64_t>(progress.seconds * 1e9);
}

void observe_commands() {
  commands_by_lane();
  observe(on_command_enqueued<Enqueued>);
  observe(on_command_enqueued<EnqueuedAgain>);
  observe(on_commands_completed);
  observe(forget_commands);
}

}  // namespace clvet::recorder
