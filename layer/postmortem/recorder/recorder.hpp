// The flight recorder: the last calls, the commands in flight and the live objects, kept in a file beside the log.
#pragma once

#include <string>
#include <vector>

#include "common/formats/recorder.hpp"
#include "layer/model/state.hpp"

namespace clvet::recorder {

struct CommandInFlight {
  uint64_t sequence;
  Tick tick;
  CallStack call_stack;
  uint32_t queue_number;
  uint32_t slot;
  const std::string* kernel;  // null unless it is a launch
};

/// The latest that the application has not waited for, oldest first. The state must not change meanwhile.
std::vector<CommandInFlight> commands_in_flight();

/// On all threads, oldest first.
std::vector<RecordedCall> calls_in_progress();

/// Async-signal-safe.
void record_death(int signal, uint64_t address);

void observe_calls();
void observe_commands();
void observe_objects();

}  // namespace clvet::recorder
