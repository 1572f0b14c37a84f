#include "cli/report/command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/formats/formats.hpp"
#include "cli/formats/report.hpp"
#include "cli/html/page.hpp"
#include "cli/log/run_log.hpp"
#include "cli/report/baseline.hpp"
#include "cli/review/history.hpp"
#include "cli/review/timeline.hpp"
#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/base/text.hpp"
#include "common/formats/leak_list.hpp"
#include "common/formats/paths.hpp"
#include "common/formats/suppressions.hpp"

namespace clvet::cli {
namespace {

namespace fs = std::filesystem;

/// A name can be a file, a folder of logs, or the pattern that was given to --log.
std::vector<std::string> files_named(const std::string& name) {
  std::error_code ignored;
  if (fs::is_directory(name, ignored)) {
    std::vector<std::string> files = paths_matching(glob_of_text(name) + "/*.jsonl");
    if (files.empty()) throw Misuse(fmt::format("the folder {} holds no *.jsonl log", name));
    return files;
  }
  std::vector<std::string> files =
      fs::exists(name, ignored) ? std::vector{name} : paths_matching(glob_of_log_pattern(name));
  return files.empty() ? std::vector{name} : files;
}

std::vector<LogSource> sources_for(std::vector<std::string> names) {
  if (names.empty() && !environment_value("CLVET_LOG").empty()) names = {environment_value("CLVET_LOG")};
  if (names.empty()) names = logs_of_last_run();
  if (names.empty())
    throw Misuse(fmt::format("no run is logged in {}; name a log, or use 'clvet run' first", state_folder()));
  std::vector<LogSource> sources;
  std::set<fs::path> seen;
  for (const std::string& name : names) {
    for (const std::string& file : files_named(name)) {
      std::error_code unresolved;
      const fs::path real = fs::canonical(file, unresolved);
      if (seen.insert(unresolved ? fs::path(file) : real).second) sources.push_back({file});
    }
  }
  return sources;
}

void refuse_to_overwrite(const std::string& output, const std::vector<LogSource>& sources) {
  for (const LogSource& source : sources) {
    std::error_code ignored;
    if (fs::equivalent(output, source.path, ignored))
      throw Misuse(fmt::format("-o {} would overwrite a log that is being read", output));
  }
}

/// Decides, as the logs are read, which findings the report is about.
class Filter {
 public:
  explicit Filter(const ReportRequest& request) : request_(request), kernels_{.kernels = request.kernels} {
    std::ranges::transform(request.ids, std::back_inserter(ids_), normal_check_id);
    if (!request.suppress.empty()) suppressions_ = load_suppressions_or_refuse(request.suppress);
    hits_.resize(suppressions_.entries.size());
  }

  bool keeps(FindingRecord& finding) {
    const auto names_it = [&](const std::string& id) { return matches_glob(id, finding.id); };
    if (!ids_.empty() && std::ranges::none_of(ids_, names_it)) return false;
    if (!request_.kernels.empty() && !kernels_.checks_kernel(finding.kernel ? finding.kernel->name : "")) return false;
    if (!request_.object.empty() && !ObjectName(request_.object).is_in(finding)) return false;
    if (finding.severity < request_.severity.value_or(Severity::note)) return false;
    return !apply_suppressions(suppressions_, finding, [&](size_t entry) { ++hits_[entry]; });
  }

  /// A log from another version may hold ids that this one lacks, so this waits until the logs are read.
  void refuse_unknown_ids(const Log& log) const {
    for (const std::string& id : ids_) {
      const auto has_id = [&](const MergedFinding& finding) { return matches_glob(id, finding.record.id); };
      if (checks_matching(id).empty() && std::ranges::none_of(log.findings, has_id))
        throw Misuse("--id: " + unknown_check(id));
    }
  }

  void add_uses(SummaryRecord& totals) const {
    for (size_t index = 0; index < hits_.size(); ++index) {
      const Suppression& entry = suppressions_.entries[index];
      totals.suppressed += hits_[index];
      const bool hit_in_the_run = std::ranges::any_of(totals.suppressions, [&](const SuppressionUse& use) {
        return use.line == entry.line && use.reason == entry.reason;
      });
      if (!hit_in_the_run) totals.suppressions.push_back({suppressions_.path, entry.line, entry.reason, hits_[index]});
    }
  }

 private:
  const ReportRequest& request_;
  Settings kernels_;
  std::vector<std::string> ids_;
  Suppressions suppressions_;
  std::vector<uint64_t> hits_;
};

Log read_filtered(const std::vector<LogSource>& sources, LogSelection selection, Filter& filter) {
  selection.keeps = [&](FindingRecord& finding) { return filter.keeps(finding); };
  return read_logs(sources, selection);
}

std::vector<KnownFinding> read_baseline(const ReportRequest& request) {
  if (request.baseline.empty()) return {};
  const std::vector<LogSource> sources = sources_for({request.baseline});
  refuse_to_overwrite(request.output, sources);
  Filter filter(request);
  const Log baseline = read_filtered(sources, {.all_runs = request.all_runs}, filter);
  for (const std::string& problem : baseline.problems) say(problem);
  return known_findings(baseline);
}

LogSelection selection_for(const ReportRequest& request) {
  LogSelection selection{.run = request.run, .all_runs = request.all_runs, .keeps_call = belongs_on_timeline};
  if (!request.object.empty()) {
    selection.keeps_call = [object = ObjectName(request.object)](const RecordedCall& call) {
      return object.is_among(call.objects);
    };
  }
  return selection;
}

void add_history(Report& report, const std::string& object) {
  report.object = object;
  report.history = history_of(ObjectName(object), report.log);
  constexpr std::string_view kHint = "a run that ends well keeps its calls only with --trace";
  if (report.history.empty() && report.log.findings.empty()) {
    throw Misuse(
        fmt::format("nothing is known of '{}': objects have names such as 'buffer #1', and {}", object, kHint));
  }
  if (report.history.empty()) report.log.problems.push_back(fmt::format("no call on '{}' is known: {}", object, kHint));
  if (report.log.calls_dropped > 0)
    report.log.problems.push_back(
        fmt::format("the first {} on it are left out", counted(report.log.calls_dropped, "call")));
}

Report build_report(const ReportRequest& request) {
  const std::vector<LogSource> sources = sources_for(request.logs);
  refuse_to_overwrite(request.output, sources);
  const std::vector<KnownFinding> known = read_baseline(request);
  Filter filter(request);
  Report report{read_filtered(sources, selection_for(request), filter)};
  filter.refuse_unknown_ids(report.log);
  filter.add_uses(report.log.totals);
  if (request.object.empty()) {
    report.reviews = review_unfinished(report.log);
  } else {
    add_history(report, request.object);
  }
  for (const std::string& problem : report.log.problems) say(problem);
  if (!request.baseline.empty()) report.known = remove_known(report.log.findings, known);
  fold_findings(report.log.findings);
  report.summary = report.log.summary();
  return report;
}

Format format_for(const ReportRequest& request) {
  if (request.format) return *request.format;
  const fs::path extension = fs::path(request.output).extension();
  if (extension == ".json") return Format::json;
  if (extension == ".sarif") return Format::sarif;
  if (extension == ".xml") return Format::junit;
  return extension == ".html" ? Format::html : Format::text;
}

FailOn failing_level(const ReportRequest& request) {
  return request.fail_on.value_or(request.baseline.empty() ? FailOn::error : FailOn::warning);
}

std::string rendered(const Report& report, const ReportRequest& request) {
  if (request.generate_suppressions) return suppressions_for(report.log.findings);
  const bool color = Settings{.color = request.color}.colors(request.output.empty() ? STDOUT_FILENO : -1);
  if (request.launches) return as_list_of_launches(report, color);
  const bool asked_for_notes = request.severity == Severity::note || !request.ids.empty() || !request.object.empty();
  switch (format_for(request)) {
    case Format::json:
      return as_json(report);
    case Format::sarif:
      return as_sarif(report, fs::weakly_canonical(fs::absolute(request.source_root)));
    case Format::junit:
      return as_junit(report, failing_level(request));
    case Format::gnu:
      return as_gnu(report, asked_for_notes);
    case Format::html:
      return as_html(report);
    default:
      return as_text(report, {.color = color, .notes = asked_for_notes});
  }
}

}  // namespace

void write_report(const Report& report, const ReportRequest& request) {
  const std::string text = rendered(report, request);
  if (request.output.empty() || request.output == "-") {
    print_result(text);
  } else {
    write_private_file(request.output, text);
  }
}

int report(const ReportRequest& request) {
  if (request.launches && format_for(request) != Format::text) {
    throw Misuse("--launches writes text; the JSON and HTML reports hold the same facts without it");
  }
  const Report report = build_report(request);
  write_report(report, request);
  const bool is_gate = request.fail_on || (!request.baseline.empty() && !request.generate_suppressions);
  if (is_gate && report.log.records == 0) throw Misuse("there is no record to judge");
  return is_gate && fails(report.summary, failing_level(request)) ? kFindingsStatus : 0;
}

}  // namespace clvet::cli
