// This file describes a finding as it stands in the log: symbolised, and free of any reference to live state.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clvet {

enum class Severity : uint8_t { note, warning, error };
enum class Mode : uint8_t { api, standard, deep };  // `standard` is spelled "default" outside the code

std::string_view name_of(Severity severity);
std::string_view name_of(Mode mode);
std::optional<Severity> parse_severity(std::string_view text);
std::optional<Mode> parse_mode(std::string_view text);

struct Frame {
  std::string function;  // empty when unknown, like the others
  std::string file;
  uint32_t line = 0;
  std::string module;
  uint64_t offset = 0;  // within the module
};

/// Names another place that explains a finding, such as "buffer made".
struct RelatedRecord {
  std::string label;
  std::string call;
  std::vector<Frame> stack;
};

/// Marks a stretch of one line of kernel source.
struct KernelLine {
  std::string file;
  uint32_t line = 0;    // from 1; 0 when the finding concerns the kernel as a whole
  uint32_t column = 0;  // from 1, in bytes
  uint32_t length = 0;  // bytes to underline
  std::string text;     // the whole line
  std::string label;    // written after the underline

  // These are set when the line was found in a file of the user's, which `file` and `line` then name.
  uint32_t file_column = 0;  // It differs from `column` in a string literal.
  std::string source;        // such as "<source of program #1>"
  uint32_t source_line = 0;

  /// Returns "file:line:column", as an editor takes it.
  std::string place() const;
};

struct KernelRecord {
  std::string name;
  KernelLine at;
  std::string evidence;          // "proof", "device", or empty
  std::vector<KernelLine> also;  // the other access of a race, or the calls that lead to `at`
  std::string symbol;            // the driver's name, where `name` is demangled
};

/// Gives an object and the bytes that a finding is about, for drawing. The bytes may lie outside the object.
struct Extent {
  std::string object;
  uint64_t size = 0;
  int64_t begin = 0;
  int64_t end = 0;
};

struct ArgumentRecord {
  std::string name;
  std::string value;  // such as "0.5", "{dt = 0.1, n = 8}" or "buffer #1 (4096 bytes)"
};

struct LaunchRecord {
  uint64_t number = 0;  // from 1, among the launches of kernels with this name
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;  // empty when the driver picks it and has not run the launch yet
  std::vector<uint64_t> offset;
  bool driver_picks_local = false;
  std::vector<ArgumentRecord> arguments;
};

struct FindingRecord {
  std::string key;
  std::string id;
  Severity severity = Severity::error;
  std::string message;
  std::vector<std::string> details;
  std::string help;
  std::string call;
  std::vector<Frame> stack;
  std::optional<KernelRecord> kernel;
  std::vector<RelatedRecord> related;
  std::optional<Extent> extent;
  std::vector<std::string> objects;  // such as "buffer #1"
  std::string region;                // what the application or its test runner was marking at the call
  std::optional<LaunchRecord> launch;
  std::string follows;  // the key of the earlier finding that this one follows from
};

struct LaunchCounts {
  uint64_t proven = 0;
  uint64_t instrumented = 0;
  uint64_t unchecked = 0;
  uint64_t refused = 0;

  uint64_t total() const { return proven + instrumented + unchecked + refused; }
};

/// Returns the finding as a terminal shows it, ending in a newline. Control characters in it are made visible.
std::string render_text(const FindingRecord& finding, bool color);

/// Holds a source line in three printable parts, cut down to what surrounds the mark.
struct MarkedLine {
  std::string before;
  std::string marked;
  std::string after;
};
MarkedLine marked_line(const KernelLine& at);

/// Returns the one line that stands for a finding under the one that it follows from. It has no newline.
std::string render_follow_on(const FindingRecord& finding, bool color);

/// Returns the lines that give a launch's number, range and arguments.
std::vector<std::string> launch_lines(const LaunchRecord& launch);

/// Returns the words before a finding's own stack, such as "launched by".
std::string label_of_call(std::string_view call);

/// Returns "file.c:32", or "libfoo.so+0x1a2b" for code without line tables.
std::string place_of(const Frame& frame);

}  // namespace clvet
