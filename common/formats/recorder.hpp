// This file reads a flight recorder back, to show what a process was doing when it stopped.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/record.hpp"

namespace clvet {

// Every stack here is innermost first and not symbolised: a frame has `module` and `offset`, the offset being that of
// the call instruction. Frames of an interpreter come with `function`, `file` and `line` instead.
// Times are nanoseconds since Recording::started.

struct RecordedArgument {
  std::string name;
  std::string value;  // such as "buffer #1", "CL_MAP_READ" or "4096"
};

struct RecordedCall {
  uint64_t sequence = 0;  // from 1, over all threads
  uint32_t thread = 0;    // from 1, in the order of first calls
  uint64_t entered = 0;
  std::optional<uint64_t> left;  // not set while the call is in progress
  std::string name;
  std::vector<RecordedArgument> arguments;
  std::string result;  // such as "CL_SUCCESS" or "buffer #2"; empty while the call is in progress
  bool failed = false;
  std::vector<std::string> objects;  // that it names or makes, such as "buffer #1"
  std::string queue;
  std::string kernel;  // the function's name
  std::vector<Frame> stack;

  bool in_progress() const { return !left; }
};

/// Says how far a command has come. Of a series of launches in quick succession, clvet may not know which one runs.
enum class Progress : uint8_t { unknown, ended, running, perhaps_running, waiting };

std::string_view name_of(Progress progress);

/// Describes a command that the application had not yet waited for.
struct RecordedCommand {
  uint64_t sequence = 0;  // of the call that enqueued it
  uint32_t thread = 0;
  uint64_t enqueued = 0;
  std::string call;
  std::string queue;
  std::string kernel;  // empty unless it is a launch
  std::vector<Frame> stack;
  Progress progress = Progress::unknown;
  uint64_t running_for = 0;  // at least
};

struct RecordedObject {
  std::string label;   // such as "buffer #1"
  std::string kernel;  // a kernel's function
  uint64_t size = 0;   // in bytes, for memory
  std::string call;    // that made it
  std::vector<Frame> stack;
};

struct RecordedMapping {
  std::string object;
  uint64_t address = 0;
  uint64_t size = 0;
  std::string flags;
  std::string call;
  std::vector<Frame> stack;
};

struct RecordedSignal {
  int number = 0;
  uint64_t address = 0;
  uint32_t thread = 0;  // 0 for one that never called OpenCL, such as a driver's
};

struct Recording {
  enum class End : uint8_t {
    unknown,    // the file does not tell, being damaged or from another host
    running,    // or hanging
    signalled,  // see `signal`
    vanished,   // without a word: SIGKILL, _exit or exec
  };

  End end = End::unknown;
  std::optional<RecordedSignal> signal;
  int pid = 0;
  uint64_t started = 0;  // nanoseconds since 1970
  uint64_t total_calls = 0;

  /// These are the last 4096 and any older ones that were still in progress, oldest first.
  std::vector<RecordedCall> calls;
  std::vector<RecordedCommand> in_flight;  // oldest first
  std::vector<RecordedObject> objects;     // alive, oldest first
  std::vector<RecordedMapping> mappings;   // open
  uint64_t objects_left_out = 0;           // live objects and mappings that the file had no room for

  /// Each sentence names something that could not be read. All else is still given.
  std::vector<std::string> problems;
};

/// Never throws for a missing or damaged file: see Recording::problems.
Recording read_recording(const std::string& path);
Recording parse_recording(std::string_view bytes);

/// Returns text such as "clFinish(command_queue=queue #1) = CL_SUCCESS".
std::string describe(const RecordedCall& call);

/// Returns a name such as "SIGSEGV".
std::string signal_name(int number);

}  // namespace clvet
