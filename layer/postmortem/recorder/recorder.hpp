// The flight recorder keeps the last calls, the commands in flight and the live objects in a file beside the log.
#pragma once

#include <vector>

#include "common/formats/recorder.hpp"
#include "common/formats/recorder_format.hpp"
#include "layer/model/command.hpp"
#include "layer/model/events/postmortem.hpp"

namespace clvet::recorder {

/// Lists the latest commands that the application has not waited for, oldest first. The state must not change
/// meanwhile.
std::vector<CommandInFlight> commands_in_flight();

/// Returns the calling thread's command as commands_in_flight() lists it, with its entry in the file. Call it during
/// Enqueued.
std::pair<CommandInFlight, CommandEntry> describe_command(const Command& command);

/// Writes how far a command has come. The entry is used if later commands have taken the command's place in the file.
/// The caller holds the state's lock.
void note_progress(const CommandProgress& command, const CommandEntry* entry);

/// Lists the calls of all threads, oldest first.
std::vector<RecordedCall> calls_in_progress();

/// It is async-signal-safe.
void record_death(int signal, uint64_t address);

void observe_calls();
void observe_commands();
void observe_objects();

}  // namespace clvet::recorder
