#include "cli/log/log.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>

#include <algorithm>
#include "cli/log/line_reader.hpp"
#include "cli/log/log_parser.hpp"
#include "cli/log/merger.hpp"
#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"

namespace clvet::cli {
namespace {

[[noreturn]] void cannot_read(const std::string& path, std::string_view why) {
  throw Misuse(fmt::format("cannot read the log {}: {}", path, why));
}

/// A log is read twice, which a pipe does not allow.
File copy_of_pipe(FILE* pipe, const std::string& path) {
  File copy(tmpfile());
  if (!copy) cannot_read(path, strerror(errno));
  std::array<char, 65536> block{};
  while (const size_t size = fread(block.data(), 1, block.size(), pipe)) {
    if (fwrite(block.data(), 1, size, copy.get()) != size) cannot_read(path, strerror(errno));
  }
  return copy;
}

File open_log(const std::string& path) {
  File file(path == "-" ? fdopen(dup(STDIN_FILENO), "r") : fopen(path.c_str(), "re"));
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) cannot_read(path, strerror(errno));
  if (S_ISREG(status.st_mode)) return file;
  if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)) cannot_read(path, "it is not a file");
  return copy_of_pipe(file.get(), path);
}

std::string_view content_of(const Line& line) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  return trimmed(line.text.starts_with(kByteOrderMark) ? line.text.substr(kByteOrderMark.size()) : line.text);
}

/// A process that dies while writing leaves half a line, to which the next writer appends a whole record.
std::string_view record_after_torn_write(std::string_view text) {
  const size_t start = text.rfind(R"({"type":)");
  return start == std::string_view::npos || start == 0 ? std::string_view() : text.substr(start);
}

/// Returns the run of the last start record, or nothing when there is none.
std::optional<std::string> latest_run(FILE* file) {
  std::optional<std::string> run;
  LineParser parser;
  LineReader lines(file);
  while (const std::optional<Line> line = lines.next()) {
    constexpr std::string_view kStart = R"("start")";
    if (memmem(line->text.data(), line->text.size(), kStart.data(), kStart.size()) == nullptr) continue;
    ParsedLine parsed = parser.parse(content_of(*line));
    if (std::holds_alternative<LineFault>(parsed.record)) parsed = parser.parse(record_after_torn_write(line->text));
    if (std::holds_alternative<StartRecord>(parsed.record)) run = std::move(parsed.origin.run);
  }
  return run;
}

std::string_view reason_for(LineFault fault) {
  constexpr std::array<std::string_view, 4> kDescriptions{
      "not a clvet record", "damaged: not valid JSON, or not a whole record", "JSON nested over 64 deep",
      "too large: over 16 MiB or 200000 values"};
  return kDescriptions[static_cast<size_t>(fault)];
}

class LogFile {
 public:
  LogFile(const LogSource& source, const LogSelection& selection, Merger& merger)
      : source_(source), selection_(selection), merger_(merger), file_(open_log(source.path)) {}

  void read() {
    if (!selection_.run.empty()) {
      run_ = selection_.run;
    } else if (!selection_.all_runs) {
      rewind_to_start();
      run_ = latest_run(file_.get());
    }
    rewind_to_start();
    merger_.begin_file(source_.path);
    LineReader lines(file_.get());
    while (const std::optional<Line> line = lines.next()) read_line(*line);
  }

  uint64_t records() const { return records_; }

  std::vector<std::string> problems() const {
    std::vector<std::string> problems;
    for (const auto& [why, skipped] : skipped_) {
      const std::string more = skipped.count > 1 ? fmt::format(", and {} more like it", skipped.count - 1) : "";
      problems.push_back(fmt::format("{}:{}: skipped a line ({}){}", source_.path, skipped.first, why, more));
    }
    if (unread_lines_ > 0) {
      const std::string more =
          unread_lines_ > 1
              ? fmt::format("; {} such a field", counted(unread_lines_ - 1, "more line has", "more lines have"))
              : "";
      problems.push_back(first_unread_ + more);
    }
    if (ferror(file_.get()) != 0) problems.push_back(source_.path + ": a read error stopped the reading early");
    if (format_ > kLogFormat) {
      problems.push_back(
          fmt::format("{}: the log has format {}, newer than this clvet's {}; showing what is understood", source_.path,
                      format_, kLogFormat));
    }
    if (records_ == 0) problems.push_back(fmt::format("{}: {}", source_.path, why_no_records()));
    return problems;
  }

 private:
  struct Skipped {
    uint64_t first = 0;
    uint64_t count = 0;
  };

  void rewind_to_start() { fseeko(file_.get(), static_cast<off_t>(source_.offset), SEEK_SET); }

  std::string why_no_records() const {
    if (has_other_records_) return "the log has no record of the run or rank that was asked for";
    if (is_utf16_) return "the file is UTF-16, and a log is UTF-8";
    return skipped_.empty() ? "the log is empty" : "no clvet record found; is this a clvet log?";
  }

  void skip(const Line& line, std::string_view why) {
    ++skipped_.try_emplace(why, Skipped{line.number}).first->second.count;
  }

  void note_unread(const Line& line, const UnreadField& field) {
    if (unread_lines_++ > 0) return;
    const std::string value = field.spelling.empty() ? "its value" : fmt::format("'{}'", printable(field.spelling));
    first_unread_ = fmt::format("{}:{}: ignored the field '{}', since {} is not {}", source_.path, line.number,
                                printable(field.name), value, field.expected);
  }

  void read_line(const Line& line) {
    if (line.number == 1) is_utf16_ = line.text.starts_with("\xff\xfe") || line.text.starts_with("\xfe\xff");
    const std::string_view text = content_of(line);
    if (line.too_long) skip(line, reason_for(LineFault::too_large));
    if (text.empty()) return;
    ParsedLine parsed = parser_.parse(text);
    if (const LineFault* fault = std::get_if<LineFault>(&parsed.record)) {
      const bool is_cut = !line.complete && *fault == LineFault::damaged;
      skip(line, is_cut ? "incomplete: the log is cut off in the middle of it" : reason_for(*fault));
      parsed = parser_.parse(record_after_torn_write(text));
    }
    if (parsed.unread) note_unread(line, *parsed.unread);
    if (!std::holds_alternative<LineFault>(parsed.record)) add(parsed, text.size());
  }

  void add(ParsedLine& parsed, size_t bytes) {
    const RecordOrigin& origin = parsed.origin;
    if ((run_ && origin.run != *run_) || (selection_.rank && origin.rank != selection_.rank)) {
      has_other_records_ = true;
      return;
    }
    ++records_;
    if (auto* finding = std::get_if<FindingRecord>(&parsed.record)) {
      merger_.add(origin, std::move(*finding), bytes);
    } else if (auto* start = std::get_if<StartRecord>(&parsed.record)) {
      format_ = std::max(format_, start->format);
      merger_.add(origin, std::move(*start), bytes);
    } else if (auto* call = std::get_if<RecordedCall>(&parsed.record)) {
      merger_.add(origin, std::move(*call), bytes);
    } else if (const auto* repeat = std::get_if<RepeatRecord>(&parsed.record)) {
      merger_.add(origin, *repeat);
    } else if (const auto* summary = std::get_if<SummaryRecord>(&parsed.record)) {
      merger_.add(origin, *summary);
    } else if (const auto* exit = std::get_if<ExitRecord>(&parsed.record)) {
      merger_.add(origin, *exit);
    } else if (const auto* device = std::get_if<DeviceRecord>(&parsed.record)) {
      merger_.add(*device);
    }
  }

  const LogSource& source_;
  const LogSelection& selection_;
  Merger& merger_;
  File file_;
  LineParser parser_;
  std::optional<std::string> run_;
  std::map<std::string_view, Skipped> skipped_;  // by reason
  std::string first_unread_;
  uint64_t unread_lines_ = 0;
  uint64_t records_ = 0;
  uint64_t format_ = 0;
  bool has_other_records_ = false;
  bool is_utf16_ = false;
};

}  // namespace

void FindingCounts::add(const FindingRecord& finding) {
  ++(finding.severity == Severity::error ? errors : finding.severity == Severity::warning ? warnings : notes);
  if (finding.id == name_of(CheckId::not_checked)) ++not_checked;
}

bool ends_process(const FindingRecord& finding) {
  return finding.id == name_of(CheckId::crash) || finding.id == name_of(CheckId::hang);
}

void fold_findings(std::vector<MergedFinding>& findings) {
  std::map<uint64_t, size_t> causes;
  std::vector<std::vector<MergedFinding>> groups;
  for (MergedFinding& finding : findings) {
    const bool is_alarm = finding.record.severity != Severity::note;
    const auto cause = finding.cause && is_alarm ? causes.find(*finding.cause) : causes.end();
    if (cause != causes.end()) {
      finding.folded_under = groups[cause->second].front().fingerprint;
      groups[cause->second].push_back(std::move(finding));
    } else {
      if (is_alarm) causes[finding.identity] = groups.size();
      groups.emplace_back().push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(groups, std::greater(), [](const std::vector<MergedFinding>& group) {
    Severity gravest = Severity::note;
    for (const MergedFinding& finding : group) gravest = std::max(gravest, finding.record.severity);
    return gravest;
  });
  findings.clear();
  for (std::vector<MergedFinding>& group : groups) std::ranges::move(group, std::back_inserter(findings));
}

SummaryRecord Log::summary() const {
  FindingCounts counts = omitted;
  for (const MergedFinding& finding : findings) counts.add(finding.record);
  SummaryRecord summary = totals;
  summary.errors = counts.errors;
  summary.warnings = counts.warnings;
  summary.notes = counts.notes;
  summary.not_checked = counts.not_checked;
  summary.follow_ons = std::ranges::count_if(findings, [](const auto& each) { return !each.folded_under.empty(); });
  return summary;
}

Log read_logs(const std::vector<LogSource>& sources, const LogSelection& selection) {
  Merger merger(selection);
  std::vector<std::string> problems;
  uint64_t records = 0;
  for (const LogSource& source : sources) {
    LogFile file(source, selection, merger);
    file.read();
    records += file.records();
    std::ranges::move(file.problems(), std::back_inserter(problems));
  }
  Log log = merger.finish();
  log.records = records;
  log.problems.insert(log.problems.begin(), problems.begin(), problems.end());
  return log;
}

std::string describe(const RecordOrigin& origin) {
  return origin.rank ? fmt::format("rank {} (pid {})", *origin.rank, origin.pid) : fmt::format("pid {}", origin.pid);
}

std::string command_of(const Process& process) {
  constexpr size_t kLongestCommand = 300;
  if (process.start.argv.empty()) return describe(process.origin);
  return clipped(fmt::format("{}", fmt::join(process.start.argv, " ")), kLongestCommand);
}

bool same_process(const RecordOrigin& left, const RecordOrigin& right) {
  return left.pid == right.pid && left.run == right.run && left.host == right.host;
}

}  // namespace clvet::cli
