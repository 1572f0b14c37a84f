#include "cli/run/run.hpp"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>

#include "cli/log/log.hpp"
#include "cli/run/run_log.hpp"
#include "cli/run/supervise.hpp"
#include "cli/support/console.hpp"
#include "clvet/options.hpp"
#include "clvet/paths.hpp"
#include "clvet/suppressions.hpp"
#include "clvet/text.hpp"

namespace clvet::cli {
namespace {

/// The flags are valid by now. A bad variable is reported by the layer, and the program still runs.
Settings settings_for(const RunRequest& request) {
  set_variables(request.options);
  std::vector<std::string> left_to_the_layer;
  return read_settings(left_to_the_layer);
}

void refuse_bad_suppressions(const std::string& path) {
  const std::vector<std::string> errors = Suppressions::load(path).errors;
  if (errors.empty()) return;
  for (size_t index = 0; index + 1 < errors.size(); ++index) say(errors[index]);
  throw Misuse(errors.back());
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

void say_closing_words(const Log& log, const std::vector<LogSource>& sources, const Ending& ending) {
  const SummaryRecord summary = log.summary();
  const auto unfinished = std::ranges::count(log.processes, false, &Process::finished);
  if (log.process_count > 1) {
    say(fmt::format("over all {} processes: {}, {}", log.process_count, counted(summary.errors, "error"),
                    counted(summary.warnings, "warning")));
  }
  if (ending.signal != 0) {
    say(fmt::format("the program died on signal {} ({}); {} shows what it was doing", ending.signal,
                    strsignal(ending.signal), report_command(sources)));
  } else if (unfinished > 0) {
    say(fmt::format("{} no summary; {} shows how far the log goes",
                    counted(unfinished, "process wrote", "processes wrote"), report_command(sources)));
  } else if (summary.errors + summary.warnings > 0) {
    say(fmt::format("{} shows the findings again", report_command(sources)));
  }
}

/// Reads the run's records back, says what they add up to, and tells whether the run failed.
bool judge(const RunLog& run_log, const RecordOrigin& origin, const Settings& settings, const RunRequest& request,
           const Ending& ending) {
  const std::vector<LogSource> sources = run_log.written();
  const Log log = read_logs(sources, {.run = origin.run, .rank = origin.rank});
  if (!settings.quiet && log.records == 0) say_that_nothing_was_checked(request.command.front());
  if (!settings.quiet && log.records > 0) say_closing_words(log, sources, ending);
  return fails(log.summary(), settings.fail_on);
}

}  // namespace

int run(const RunRequest& request) {
  if (request.command.empty()) throw Misuse("no program to run; use: clvet run [options] -- PROGRAM [ARGUMENTS]");
  const Settings settings = settings_for(request);
  if (request.options.contains("CLVET_SUPPRESS")) refuse_bad_suppressions(settings.suppress);
  set_variables(injection_variables());

  const RecordOrigin origin = origin_of_this_process(new_run_id());
  const RunLog run_log(settings.log, origin);
  const int failure_status = settings.error_exitcode.value_or(kFindingsStatus);
  // Without a log to read, each process has to set its own exit status.
  const bool supervised = run_log.can_be_read_back();
  set_variables({{kRunVariable, origin.run},
                 {kSupervisedVariable, supervised ? "1" : ""},
                 {"CLVET_LOG", run_log.pattern()},
                 {"CLVET_SUPPRESS", settings.suppress.empty() ? "" : std::filesystem::absolute(settings.suppress)}});
  if (!supervised) set_variables({{"CLVET_ERROR_EXITCODE", std::to_string(failure_status)}});

  const Ending ending = supervise(request.command);
  const bool failed = supervised && ending.started && judge(run_log, origin, settings, request, ending);
  run_log.close();
  if (ending.signal != 0) die_by(ending.signal);
  return failed && ending.status == 0 ? failure_status : ending.status;
}

}  // namespace clvet::cli
