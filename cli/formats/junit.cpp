#include <fmt/format.h>

#include "cli/formats/formats.hpp"
#include "cli/formats/markup.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

class TestSuite {
 public:
  void add_passed(std::string_view group, std::string_view name, std::string_view output) {
    add(group, name, fmt::format("<system-out>{}</system-out>", escaped(output)));
  }

  void add_failure(std::string_view group, std::string_view name, std::string_view message, std::string_view text) {
    ++failures_;
    add(group, name,
        fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", escaped(group), escaped(message),
                    escaped(text)));
  }

  void add_error(std::string_view group, std::string_view name, std::string_view message, std::string_view text) {
    ++errors_;
    add(group, name, fmt::format(R"(<error message="{}">{}</error>)", escaped(message), escaped(text)));
  }

  bool empty() const { return tests_ == 0; }

  std::string xml() const {
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0}>
{1}  </testsuite>
</testsuites>
)",
                       fmt::format(R"(name="clvet" tests="{}" failures="{}" errors="{}")", tests_, failures_, errors_),
                       cases_);
  }

 private:
  void add(std::string_view group, std::string_view name, std::string_view body) {
    ++tests_;
    cases_ += fmt::format("    <testcase classname=\"clvet.{}\" name=\"{}\">\n      {}\n    </testcase>\n",
                          escaped(group), escaped(name), body);
  }

  std::string cases_;
  size_t tests_ = 0;
  size_t failures_ = 0;
  size_t errors_ = 0;
};

}  // namespace

std::string as_junit(const Report& report, FailOn level) {
  TestSuite suite;
  for (const MergedFinding& merged : report.log.findings) {
    const FindingRecord& finding = merged.record;
    FindingCounts counts;
    counts.add(finding);
    const bool failed =
        fails({.errors = counts.errors, .warnings = counts.warnings, .not_checked = counts.not_checked}, level);
    const std::string name = fmt::format("{} [{}]", finding.message, merged.fingerprint);
    const std::string text = render_text(record_to_show(merged, report.log), false);
    if (failed) {
      suite.add_failure(finding.id, name, finding.message, text);
    } else if (finding.severity != Severity::note) {
      suite.add_passed(finding.id, name, text);
    }
  }
  for (const Review& review : report.reviews) {
    if (report.find(review.crash) == nullptr)
      suite.add_error("run", describe(review.process.origin) + " ends", review.ending, headline_of(review));
  }
  if (report.log.records == 0) {
    suite.add_error("log", "the log can be read", "no record", fmt::format("{}", fmt::join(report.log.problems, "\n")));
  }
  if (suite.empty()) suite.add_passed("run", "no error or warning", render_summary(report.summary, false));
  return suite.xml();
}

}  // namespace clvet::cli
