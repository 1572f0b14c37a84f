// What the `crash` check is told.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/runtime/interrupted.hpp"

namespace clvet {
class Findings;
}

namespace clvet::crash {

struct Fault {
  int signal = 0;
  int code = 0;    // above 0 when the processor raised it
  int sender = 0;  // another process that sent it
  uintptr_t address = 0;
  uintptr_t instruction = 0;
  uintptr_t stack_pointer = 0;
  Touch touch = Touch::unknown;
};

struct CallInProgress {
  RecordedCall call;
  CallStack call_stack;  // known for an enqueue or a wait
};

/// For checks. It is raised in a copy of the dying process, whose state may be half changed.
struct Crash {
  Fault fault;
  CallStack call_stack;  // with the call that the thread was in, if any
  std::string module;    // that holds the instruction
  uint32_t thread = 0;
  bool on_thread_of_driver = false;
  std::string abort_message;
  std::vector<CallInProgress> calls_in_progress;
  std::vector<recorder::CommandInFlight> commands;
  std::vector<std::shared_ptr<const Mapping>> mappings;  // the latest, newest first; most may have ended
  std::vector<std::string> hints;                        // earlier notes that are known to explain crashes
};

/// For observers, in the same copy: adds what they had not yet reported.
struct LastFindings {
  const State& state;
  Findings& found;
};

/// Writes the finding. Only for the copy, since it is not async-signal-safe.
void describe_crash(const Fault& fault, std::span<const uintptr_t> stack);

/// Keeps, while the process lives, what describe_crash will need.
void collect_evidence();

}  // namespace clvet::crash
