#include "cli/run/run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "cli/log/log.hpp"
#include "cli/log/run_log.hpp"
#include "cli/report/command.hpp"
#include "cli/run/environment.hpp"
#include "cli/run/framework_caches.hpp"
#include "cli/run/supervise.hpp"
#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/options.hpp"
#include "common/formats/paths.hpp"
#include "common/formats/profile.hpp"
#include "common/stored/results.hpp"

namespace clvet::cli {
namespace {

/// The flags are valid by now. A bad variable is reported by the layer, and the program still runs.
Settings settings_for(const RunRequest& request) {
  set_variables(request.options);
  std::vector<std::string> left_to_the_layer;
  return read_settings(left_to_the_layer);
}

void say_that_nothing_was_checked(const std::string& program) {
  say(fmt::format("no OpenCL call was seen: '{}' made none, so nothing was checked", program));
  say("if it does use OpenCL, it may be statically linked or clear its environment; 'clvet doctor' tests the set-up");
  std::vector<std::string> complaints;
  read_settings(complaints);
  for (const std::string& complaint : complaints) say(complaint);
}

std::string report_command(const std::vector<LogSource>& sources) {
  return sources.size() == 1 ? fmt::format("'clvet report {}'", sources.front().path) : "'clvet report'";
}

/// A test runner may have swallowed what the layer printed, so this is said even under --quiet.
void say_that_it_died(const Log& log, const std::vector<LogSource>& sources, int signal) {
  say(fmt::format("the program died on signal {} ({}); {} shows what it was doing", signal, strsignal(signal),
                  report_command(sources)));
  for (const MergedFinding& finding : log.findings) {
    const FindingRecord& crash = finding.record;
    if (crash.id == name_of(CheckId::crash) && !crash.region.empty())
      say(fmt::format("crash during {}: {}", crash.region, crash.message));
  }
}

/// The program's own summary is on the terminal already. That of a descendant may have gone to a pipe or a file.
void say_what_was_unchecked(const Log& log, const Settings& settings, const Ending& ending) {
  const bool is_only_the_program = log.process_count == 1 && log.processes.front().origin.pid == ending.pid;
  if (is_only_the_program || log.totals.launches.unchecked == 0) return;
  std::fputs(render_launches(log.totals, settings.colors(STDERR_FILENO)).c_str(), stderr);
}

void say_closing_words(const Log& log, const std::vector<LogSource>& sources, const Settings& settings,
                       const Ending& ending) {
  const SummaryRecord summary = log.summary();
  const auto unfinished = std::ranges::count(log.processes, false, &Process::finished);
  if (log.process_count > 1) {
    say(fmt::format("over all {} processes: {}, {}", log.process_count, counted(summary.errors, "error"),
                    counted(summary.warnings, "warning")));
  }
  say_what_was_unchecked(log, settings, ending);
  if (unfinished > 0) {
    say(fmt::format("{} no summary; {} shows how far the log goes",
                    counted(unfinished, "process wrote", "processes wrote"), report_command(sources)));
  } else if (summary.errors + summary.warnings > 0) {
    say(fmt::format("{} shows the findings again", report_command(sources)));
  }
}

/// The program's exit status matters more than the report, so a failure here is only mentioned.
void write_report(const std::string& file, const std::vector<LogSource>& sources, const std::string& run) {
  ReportRequest request{.output = file, .run = run};
  for (const LogSource& source : sources) request.logs.push_back(source.path);
  try {
    if (sources.empty()) throw Misuse("nothing was logged");
    report(request);
  } catch (const Misuse& error) {
    say(fmt::format("no report: {}", error.what()));
  }
}

/// Reads the run's records back, says what they add up to, and tells whether the run failed.
bool judge(const RunLog& run_log, const RecordOrigin& origin, const Settings& settings, const RunRequest& request,
           const Ending& ending) {
  const std::vector<LogSource> sources = run_log.written();
  const Log log = read_logs(sources, {.run = origin.run, .rank = origin.rank});
  for (const Process& process : log.processes) {
    const bool is_the_program = process.origin.pid == ending.pid && process.origin.host == origin.host;
    if (is_the_program && !process.finished) log_exit(process, {ending.status, ending.signal});
  }
  if (log.records == 0) {
    if (!settings.quiet) say_that_nothing_was_checked(request.command.front());
  } else if (ending.signal != 0) {
    say_that_it_died(log, sources, ending.signal);
  } else if (const auto hang = std::ranges::find_if(log.findings, ends_process, &MergedFinding::record);
             settings.quiet && hang != log.findings.end() && hang->record.id == name_of(CheckId::hang)) {
    say(fmt::format("{}; {} shows more", hang->record.message, report_command(sources)));
  } else if (!settings.quiet) {
    say_closing_words(log, sources, settings, ending);
  }
  renew_framework_caches_if_stale(log.totals);
  return fails(log.summary(), settings.fail_on);
}

/// A folder that cannot be written is refused before the program runs. Returns its absolute path.
std::string prepared_folder(const std::string& folder) {
  if (folder.empty()) return folder;
  if (!stored::make_private_folder(folder)) {
    throw Misuse(fmt::format("cannot write to the folder {}: {}", folder, strerror(errno)));
  }
  return std::filesystem::absolute(folder);
}

}  // namespace

int run(const RunRequest& request) {
  if (request.command.empty()) throw Misuse("no program to run; use: clvet run [options] -- PROGRAM [ARGUMENTS]");
  const Settings settings = settings_for(request);
  if (request.options.contains("CLVET_SUPPRESS")) load_suppressions_or_refuse(settings.suppress);
  if (request.options.contains("CLVET_TARGET")) load_profile_or_refuse(settings.target);
  if (!settings.target.empty() && settings.target != kMinimumTarget)
    set_variables({{"CLVET_TARGET", std::filesystem::absolute(settings.target)}});
  set_variables(injection_variables());
  if (settings.mode != Mode::api) set_variables(framework_cache_variables());

  const RecordOrigin origin = origin_of_this_process(new_run_id());
  set_variables(
      {{"CLVET_RESULTS", prepared_folder(settings.results)}, {"CLVET_CAPTURE", prepared_folder(settings.capture)}});
  if (!settings.results.empty()) stored::remove_older_results(settings.results, "", origin.run);
  const RunLog run_log(settings.log, origin);
  const int failure_status = settings.error_exitcode.value_or(kFindingsStatus);
  // Without a log to read, each process has to set its own exit status.
  const bool supervised = run_log.can_be_read_back();
  set_variables({{kRunVariable, origin.run},
                 {kSupervisedVariable, supervised ? "1" : ""},
                 {"CLVET_ERROR_EXITCODE", std::to_string(failure_status)},
                 {"CLVET_LOG", run_log.pattern()},
                 {"CLVET_SUPPRESS", settings.suppress.empty() ? "" : std::filesystem::absolute(settings.suppress)}});

  const Ending ending = supervise(request.command);
  const bool failed = supervised && ending.started && judge(run_log, origin, settings, request, ending);
  if (!request.report.empty()) write_report(request.report, run_log.written(), origin.run);
  run_log.close();
  if (ending.signal != 0) die_by(ending.signal);
  return failed && ending.status == 0 ? failure_status : ending.status;
}

}  // namespace clvet::cli
