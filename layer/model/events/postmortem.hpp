// These events tell the checks that the process has crashed, or that it hangs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/formats/recorder.hpp"
#include "layer/model/finding.hpp"
#include "layer/model/launch.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/interrupted.hpp"

namespace clvet {

struct FatalSignal {
  int signal = 0;
  int code = 0;    // It is above 0 when the processor raised the signal.
  int sender = 0;  // It is 0 unless another process sent the signal.
  uintptr_t address = 0;
  uintptr_t instruction = 0;
  uintptr_t stack_pointer = 0;
  CpuAccess access = CpuAccess::unknown;
};

struct CallInProgress {
  RecordedCall call;
  CallStack call_stack;  // It is known only for an enqueue or a wait.
};

/// The application has not waited for this command.
struct CommandInFlight {
  uint64_t sequence;
  Tick tick;
  CallStack call_stack;
  uint32_t queue_number;
  uint32_t slot;              // The flight recorder's file lists it here.
  const std::string* kernel;  // It is null unless the command is a launch.
};

/// Observers hear this in the handler of a fatal signal, before the crash is reported. They must be async-signal-safe,
/// and must return in a bounded time.
struct FatalSignalCaught {};

/// Checks hear this in a copy of the dying process, whose state may be half changed.
struct Crash {
  FatalSignal fatal;
  CallStack call_stack;  // It names the OpenCL call that the thread was in, if any.
  std::string module;    // This module holds the instruction.
  uint32_t thread = 0;
  bool on_driver_thread = false;
  std::string abort_message;
  std::vector<CallInProgress> calls_in_progress;
  std::vector<CommandInFlight> commands;
  std::vector<std::shared_ptr<const Mapping>> mappings;  // The newest comes first, and most may have ended.
  std::vector<std::string> hints;                        // These earlier notes are known to explain crashes.
};

/// Observers hear this in the same copy, so that they can add the findings which they had not yet reported.
struct Crashing {
  const State& state;
  Findings& found;
};

/// Says how far a command that nobody has waited for has come.
struct CommandProgress {
  CommandInFlight command;
  Progress progress = Progress::unknown;
  double seconds = 0;                    // It has been seen running for this long.
  std::shared_ptr<const Launch> launch;  // It is kept only with --hang-after.
};

/// Checks hear this when one wait has lasted as long as --hang-after allows.
struct Hang {
  CallStack call_stack;
  double seconds = 0;
  std::vector<CommandProgress> commands;
  std::vector<std::shared_ptr<const Gate>> gates;  // These hold the awaited commands back.
};

/// Checks hear this when a blocking call depends on user events that nothing can set any more.
struct Deadlock {
  CallStack call_stack;
  std::vector<std::shared_ptr<const Gate>> gates;
  bool released = false;  // The application has released one of the events.
};

}  // namespace clvet
