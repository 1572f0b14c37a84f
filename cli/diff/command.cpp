#include "cli/diff/command.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "cli/diff/search.hpp"
#include "cli/support/capture.hpp"
#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/base/hash.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

struct Side {
  std::string folder;
  std::string label;
};

struct Differences {
  void add(SearchResult found, const std::string& test) {
    launches += found.launches_that_agree;
    for (const std::string& note : found.notes)
      notes.push_back(test.empty() ? note : fmt::format("{}: {}", test, note));
    if (!found.finding) return;
    FindingRecord& record = *found.finding;
    record.key = fmt::format("{:016x}", content_hash(record.region + record.message));
    if (found.map) report.maps[record.key] = std::move(*found.map);
    report.log.findings.push_back({.record = record, .fingerprint = record.key, .count = 1, .process_count = 1});
  }

  Report report;
  uint64_t launches = 0;
  std::vector<std::string> notes;
};

Differences compare_folders(const Side& a, const Side& b, const DiffRequest& request) {
  const auto in_a = results_in(a.folder, request.test);
  auto in_b = results_in(b.folder, request.test);
  Differences differences;
  size_t shared = 0;
  for (const auto& [key, files] : in_a) {
    // A test that was asked for by name may have stopped using OpenCL.
    if (!in_b.contains(key) && !request.test) continue;
    const RecordedRun first = read_run(files, a.label);
    const RecordedRun second = read_run(in_b[key], b.label);
    differences.add(find_first_difference(first, second, request.tolerance, request.second_goes_on),
                    request.test ? "" : first.processes.front()->header.test);
    ++shared;
  }
  if (shared == 0 && !request.test) {
    throw Misuse(fmt::format("{} and {} have no run and no test in common", a.folder, b.folder));
  }
  for (const auto& [side, count] : {std::pair(&a, in_a.size()), {&b, in_b.size()}}) {
    if (count == shared) continue;
    differences.notes.push_back(
        fmt::format("not compared: {} that only {} has", counted(count - shared, "test"), side->label));
  }
  return differences;
}

int show(Differences differences, const DiffRequest& request, std::string_view labels) {
  Report& report = differences.report;
  const bool differs = !report.log.findings.empty();
  const std::string& file = request.output.output;
  const bool takes_terminal =
      request.output.format.value_or(Format::text) != Format::text && (file.empty() || file == "-");
  if (!takes_terminal) {
    const bool color = Settings{.color = request.output.color}.colors(STDOUT_FILENO);
    for (const MergedFinding& finding : report.log.findings) print_result(render_text(finding.record, color));
    if (!differs) {
      print_result(printable(fmt::format("clvet: no difference between {} in {}", labels,
                                         counted(differences.launches, "launch", "launches"))) +
                   '\n');
    }
    for (const std::string& note : differences.notes) print_result("clvet: note: " + printable(note) + '\n');
  }
  if (takes_terminal || (!file.empty() && file != "-")) {
    report.log.records = 1;
    report.log.problems = std::move(differences.notes);
    report.summary = report.log.summary();
    write_report(report, request.output);
  }
  return differs ? kFindingsStatus : 0;
}

/// Returns the status that `waitpid` gave. Both runs start reading a file on standard input at the same place.
int record_run(const std::vector<std::string>& command, const Side& side, const char* choices, bool shows_output) {
  const off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  std::vector<std::string> line{
      installed_path("bin/clvet"), "run", "--error-exitcode=0", "--results", side.folder, "--"};
  line.insert(line.end(), command.begin(), command.end());
  const pid_t child = fork();
  if (child == 0) {
    set_variables({{kChoicesVariable, choices}, {stored::kResultsByTestVariable, ""}});
    if (!shows_output) dup2(STDERR_FILENO, STDOUT_FILENO);
    execute(line);
    _exit(kMisuseStatus);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    throw Misuse(fmt::format("cannot start a process: {}", strerror(errno)));
  if (input_start >= 0) lseek(STDIN_FILENO, input_start, SEEK_SET);
  return status;
}

int run_twice(const DiffRequest& request) {
  std::signal(SIGCHLD, SIG_DFL);
  const TemporaryFolder folder;
  const Side first{folder.path() / "first", "the first run"};
  const Side second{folder.path() / "second", "the second run"};
  const bool shows_output = request.output.format.value_or(Format::text) == Format::text;
  const int first_status = record_run(request.command, first, "first", shows_output);
  if (stored::results_files(first.folder, "").empty()) {
    throw Misuse(fmt::format("nothing to compare: '{}' made no OpenCL call", request.command.front()));
  }
  say("running it again, with other group sizes and other contents in unwritten memory");
  const int second_status = record_run(request.command, second, "second", shows_output);
  Differences differences = compare_folders(first, second, request);
  if (first_status != 0 && differences.launches == 0 && differences.report.log.findings.empty()) {
    throw Misuse(
        fmt::format("nothing to compare: the program ended with {} before any launch", ending_of(first_status)));
  }
  if (first_status != second_status) {
    differences.notes.push_back(fmt::format("the first run ended with {}, and the second with {}",
                                            ending_of(first_status), ending_of(second_status)));
  } else if (first_status != 0) {
    differences.notes.push_back("both runs ended with " + ending_of(first_status));
  }
  const int status = show(std::move(differences), request, "the two runs");
  return first_status != second_status ? kFindingsStatus : status;
}

}  // namespace

int diff(const DiffRequest& request) {
  require_valid_tolerance(request.tolerance);
  if (request.folders.size() != (request.command.empty() ? 2 : 0)) {
    throw Misuse("give two folders that --results has filled, or a program: clvet diff -- PROGRAM [ARGUMENTS]");
  }
  if (!request.command.empty()) return run_twice(request);
  const std::string& a = request.folders[0];
  const std::string& b = request.folders[1];
  const bool is_for_plugin = request.test.has_value();
  const Side first{a, is_for_plugin ? "the stored run" : a};
  const Side second{b, is_for_plugin ? "this run" : b};
  return show(compare_folders(first, second, request), request, first.label + " and " + second.label);
}

}  // namespace clvet::cli
