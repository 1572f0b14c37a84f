// These are the records that --results writes, as docs/stored-formats.md describes them. An id of 0 stands for none.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/stored/container.hpp"
#include "common/stored/contents.hpp"

namespace clvet::stored {

inline constexpr FileFormat kResultsFormat{"CLVETRES", "a file of recorded results", 1, uint64_t{512} << 20};

/// The pytest plugin sets this, so that each test has files of its own.
inline constexpr const char* kResultsByTestVariable = "CLVET_RESULTS_BY_TEST";

struct ResultsHeader {
  static constexpr uint64_t kKind = 1;

  std::string test;  // empty outside pytest
  uint64_t rank = 0;
  std::string time;
  bool has_other_choices = false;  // as the second run of `clvet diff -- PROGRAM`

  static void fields(auto& self, auto& io) { io(self.test, self.rank, self.time, self.has_other_choices); }
};

struct StackFrame {
  std::string function;
  std::string file;
  uint32_t line = 0;
  std::string module;
  uint64_t offset = 0;

  static void fields(auto& self, auto& io) { io(self.function, self.file, self.line, self.module, self.offset); }
};

/// A site is a call with its stack.
struct CallSite {
  static constexpr uint64_t kKind = 2;

  uint64_t id = 0;
  std::string call;
  std::vector<StackFrame> frames;

  static void fields(auto& self, auto& io) { io(self.id, self.call, self.frames); }
};

/// Holds a program's own source, or one of its headers.
struct SourceText {
  static constexpr uint64_t kKind = 3;

  uint64_t id = 0;
  std::string name;  // empty for the program's own
  std::string text;

  static void fields(auto& self, auto& io) { io(self.id, self.name, self.text); }
};

struct KernelBuild {
  static constexpr uint64_t kKind = 4;

  uint64_t id = 0;
  std::string name;
  std::string device;
  std::string options;
  std::vector<uint64_t> sources;
  uint32_t line = 0;  // where the kernel starts in the first source; 0 when that is not known
  std::string file;   // the user's, with the kernel's line in it
  uint32_t file_line = 0;
  bool has_atomics = false;

  static void fields(auto& self, auto& io) {
    io(self.id, self.name, self.device, self.options, self.sources, self.line, self.file, self.file_line,
       self.has_atomics);
  }
};

/// Describes an argument of a launch, or the target of a transfer.
struct Operand {
  std::string name;
  std::string text;      // as a finding shows it
  uint64_t storage = 0;  // the same for all objects that share their bytes
  bool reads = false;
  bool writes = false;
  uint64_t input = 0;  // the Contents of a value, or of what the launch may read and no launch has written
  bool reads_all_input = false;
  uint64_t origin = 0;  // the CallSite that last brought such bytes, or set the value
  uint64_t output = 0;
  bool writes_all_output = false;

  static void fields(auto& self, auto& io) {
    io(self.name, self.text, self.storage, self.reads, self.writes, self.input, self.reads_all_input, self.origin,
       self.output, self.writes_all_output);
  }
};

/// A step is a launch, or a transfer that writes to the device.
struct Step {
  static constexpr uint64_t kKind = 6;

  uint64_t id = 0;  // It grows in the order of the enqueues.
  uint64_t site = 0;
  uint64_t kernel = 0;
  uint64_t number = 0;  // from 1, among the launches of kernels with this name
  uint64_t thread = 0;
  uint64_t queue = 0;
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  std::vector<uint64_t> offset;
  std::vector<uint64_t> chosen_local;  // by clvet, in the driver's place
  bool uses_local_memory = false;
  std::vector<Operand> operands;

  static void fields(auto& self, auto& io) {
    io(self.id, self.site, self.kernel, self.number, self.thread, self.queue, self.global, self.local, self.offset,
       self.chosen_local, self.uses_local_memory, self.operands);
  }
};

struct ResultsEnd {
  static constexpr uint64_t kKind = 7;

  bool is_full = false;  // The process went on, but had reached a limit.

  static void fields(auto& self, auto& io) { io(self.is_full); }
};

/// Holds one file. Every site and kernel that a step names is there, but contents that could not be read are not.
struct Results {
  const Contents* find_contents(uint64_t id) const;

  ResultsHeader header;
  std::map<uint64_t, CallSite> sites;
  std::map<uint64_t, SourceText> sources;
  std::map<uint64_t, KernelBuild> kernels;
  std::map<uint64_t, Contents> contents;
  std::vector<Step> steps;        // by id
  std::optional<ResultsEnd> end;  // A process that died has none.
};

/// Throws Unreadable.
Results parse_results(std::string_view file);

/// Returns the start of the names of the files of this test, or of a whole run for an empty name.
std::string results_prefix(std::string_view test);
/// The same start, continued for one run.
std::string results_prefix(std::string_view test, std::string_view run);
inline constexpr std::string_view kResultsSuffix = ".results";

/// Returns the paths in the folder whose names start so, in sorted order.
std::vector<std::string> results_files(const std::string& folder, std::string_view prefix);

/// Removes what other runs have recorded for this test.
void remove_older_results(const std::string& folder, std::string_view test, std::string_view run);

}  // namespace clvet::stored
