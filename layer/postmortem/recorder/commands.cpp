#include <algorithm>
#include <deque>

#include "common/base/forever.hpp"
#include "layer/model/events.hpp"
#include "layer/postmortem/recorder/calls.hpp"
#include "layer/postmortem/recorder/notes.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::recorder {
namespace {

/// The state's lock guards this. The commands of a lane complete in order, so only the first of each is examined.
struct CommandsByLane {
  std::vector<std::deque<CommandInFlight>> by_lane;
  std::vector<uint32_t> busy_lanes;
  uint32_t next_slot = 0;
};

CommandsByLane& commands_by_lane() {
  static Forever<CommandsByLane> instance;
  return *instance;
}

bool is_listed(const CommandInFlight& command) { return file->commands[command.slot].sequence == command.sequence; }

void on_command_enqueued(Enqueued& event) {
  const Command& command = event.command;
  const Tick tick = command.position.tick;
  if (command.blocking || event.state.order.is_complete(tick)) return;

  CommandsByLane& all = commands_by_lane();
  const uint32_t slot = all.next_slot++ % file->commands.size();
  const CallEntry& call = entry_of(*this_thread.frame);
  CommandEntry& entry = file->commands[slot];
  store_ordered(entry.sequence, 0);
  entry = {0, call.entered, word_of(command.queue->label), call.thread, call.stack, call.name, call.call};
  store_ordered(entry.sequence, this_thread.frame->ticket);

  if (tick.lane >= all.by_lane.size()) all.by_lane.resize(tick.lane + 1);
  std::deque<CommandInFlight>& lane = all.by_lane[tick.lane];
  if (lane.empty()) all.busy_lanes.push_back(tick.lane);
  while (!lane.empty() && !is_listed(lane.front())) lane.pop_front();
  lane.push_back({this_thread.frame->ticket, tick, command.call_stack, command.queue->label.number, slot,
                  command.launch ? command.launch->kernel->name : nullptr});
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

void forget_commands(Forked& /*event*/) { commands_by_lane() = {}; }

}  // namespace

std::vector<CommandInFlight> commands_in_flight() {
  std::vector<CommandInFlight> commands;
  for (const auto& lane : commands_by_lane().by_lane) std::ranges::copy(lane, std::back_inserter(commands));
  std::ranges::sort(commands, {}, &CommandInFlight::sequence);
  return commands;
}

void observe_commands() {
  commands_by_lane();
  observe(on_command_enqueued);
  observe(on_commands_completed);
  observe(forget_commands);
}

}  // namespace clvet::recorder
