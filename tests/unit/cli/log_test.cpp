#include "cli/log/log.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "cli/formats/formats.hpp"
#include "cli/html/page.hpp"
#include "cli/log/line_reader.hpp"
#include "cli/log/log_parser.hpp"
#include "cli/report/baseline.hpp"
#include "common/base/text.hpp"
#include "common/formats/suppressions.hpp"
#include "tests/unit/cli/samples.hpp"

namespace clvet::cli {
namespace {

std::string process_log(const RecordOrigin& origin, const std::vector<FindingRecord>& findings) {
  std::string lines = to_log_line(origin, StartRecord{.argv = {"./app"}});
  for (const FindingRecord& finding : findings) lines += to_log_line(origin, finding);
  return lines +
         to_log_line(origin,
                     SummaryRecord{.calls = 10, .launches = {.proven = 2}, .kernels = {{"heights", {.proven = 2}}}});
}

FindingRecord finding_at(uint32_t line) {
  FindingRecord finding = model_finding();
  finding.key = std::to_string(line);
  finding.stack.front().line = line;
  return finding;
}

class Logs : public WithFolder {
 protected:
  Log read(const std::string& text, const LogSelection& selection = {}) const {
    return read_logs({{write("log", text)}}, selection);
  }

  std::string problems_of(const Log& log) const {
    std::string problems;
    for (const std::string& problem : log.problems) problems += problem.substr(folder.string().size() + 1) + '\n';
    return problems;
  }

  const RecordOrigin origin{"r1", 41, "node"};
  const std::string sound = process_log(origin, {model_finding()});
};

TEST_F(Logs, FindingSurvivesTheRoundTrip) {
  FindingRecord finding = model_finding();
  finding.extent->begin = -8;
  finding.region = "a test";
  finding.kernel->also = {{"k.cl", 9, 1, 2, "text", "label"}};
  const std::string line = to_log_line({"r1", 41, "node", 2}, finding);
  const ParsedLine parsed = LineParser().parse(line);
  EXPECT_EQ(to_log_line(parsed.origin, std::get<FindingRecord>(parsed.record)), line);
}

TEST(LogLine, SpellsEscapesAndInvalidBytesAsEarlierReleasesDid) {
  const RepeatRecord repeat{"\x1b\t\"\\/\x7f \u00e9\U0001f600 \xff \xe2\x82 \xed\xa0\x80 \xf0\x9f\x98", 2};
  EXPECT_EQ(to_log_line({"r", 1}, repeat),
            R"({"type":"repeat","run":"r","pid":1,"key":"\u001b\t\"\\/)"
            "\x7f \u00e9\U0001f600 \ufffd \ufffd \ufffd\ufffd\ufffd \ufffd\",\"count\":2}\n");
  EXPECT_EQ(to_log_line({"\x7f\U0001f600\xff", 1, "h"}, ExitRecord{.signal = 9}),
            R"({"type":"exit","run":"\u007f\ud83d\ude00\ufffd","pid":1,"host":"h","signal":9})"
            "\n");
}

TEST_F(Logs, WriterKeepsAHugeOrBinaryDetailReadable) {
  FindingRecord finding = model_finding();
  finding.details = {std::string(kLongestLine + 1, 'x'), "\xff"};
  const Log log = read(process_log(origin, {finding}));
  EXPECT_EQ(log.findings.at(0).record.details.at(1), "\ufffd");
}

TEST_F(Logs, LatestRunIsShownUnlessMoreAreAskedFor) {
  const std::string text = sound + process_log({"r2", 41}, {});
  EXPECT_EQ(read(text).findings.size(), 0);
  EXPECT_EQ(read(text, {.run = "r1"}).findings.size(), 1);
  EXPECT_EQ(read(text, {.all_runs = true}).totals.calls, 20);
}

TEST_F(Logs, RanksMergeAndTheirRepeatsAddUp) {
  FindingRecord other_sizes = model_finding();
  other_sizes.key = "other";
  other_sizes.message = "kernel 'heights' reads 1 byte past the end of 'points'";
  const RecordOrigin second{"r1", 42, "node", 1};
  const Log log = read(sound + process_log(second, {other_sizes}) + to_log_line(second, RepeatRecord{"other", 10}) +
                       to_log_line(second, RepeatRecord{"other", 1000000}));
  ASSERT_EQ(log.findings.size(), 1);
  EXPECT_EQ(log.findings[0].count, 1000001);
  EXPECT_EQ(log.findings[0].process_count, 2);
  EXPECT_EQ(log.totals.kernels.at("heights").proven, 4);
}

TEST_F(Logs, WhatOneProcessToldApartStaysApart) {
  FindingRecord twin = model_finding();
  twin.key = "twin";
  const Log log = read(process_log(origin, {model_finding(), twin}) + process_log({"r1", 42}, {model_finding(), twin}));
  ASSERT_EQ(log.findings.size(), 2);
  EXPECT_NE(log.findings[0].fingerprint, log.findings[1].fingerprint);
}

TEST_F(Logs, FingerprintOutlastsMovedLinesAndFolders) {
  FindingRecord moved = finding_at(99);
  moved.stack.front().file = "/elsewhere/app.c";
  moved.kernel->at.line = 30;
  FindingRecord other_kernel = model_finding();
  other_kernel.kernel->name = "widths";
  const std::string fingerprint = read(sound).findings.at(0).fingerprint;
  EXPECT_EQ(read(process_log({"r9", 7}, {moved})).findings.at(0).fingerprint, fingerprint);
  EXPECT_NE(read(process_log(origin, {other_kernel})).findings.at(0).fingerprint, fingerprint);
}

TEST_F(Logs, BaselineExcusesAMovedFindingButNotASecondOfItsKind) {
  const std::vector<KnownFinding> known = known_findings(read(process_log(origin, {finding_at(20)})));
  Log moved = read(process_log(origin, {finding_at(25)}));
  EXPECT_EQ(remove_known(moved.findings, known), 1);
  Log doubled = read(process_log(origin, {finding_at(10), finding_at(20)}));
  EXPECT_EQ(remove_known(doubled.findings, known), 1);
  EXPECT_EQ(doubled.findings.at(0).record.stack.front().line, 10);
}

TEST_F(Logs, BadLinesAreNamedAndTheRestIsRead) {
  const std::string deep = R"({"a":)" + std::string(64, '[') + std::string(64, ']') + "}\n";
  const Log log = read("hello\n" + deep + std::string(kLongestLine + 1, 'x') + '\n' + sound + sound.substr(0, 30));
  EXPECT_EQ(log.findings.size(), 1);
  EXPECT_EQ(problems_of(log),
            "log:2: skipped a line (JSON nested over 64 deep)\n"
            "log:7: skipped a line (incomplete: the log is cut off in the middle of it)\n"
            "log:1: skipped a line (not a clvet record)\n"
            "log:3: skipped a line (too large: over 16 MiB or 200000 values)\n");
}

TEST_F(Logs, RecordAppendedToATornLineIsRecovered) {
  const Log log = read(process_log({"r0", 1}, {}) + R"({"type":"finding","ru)" + sound);
  EXPECT_EQ(log.findings.size(), 1);
  EXPECT_EQ(log.problems.size(), 1);
}

TEST_F(Logs, EmptyAndNewerLogsSaySo) {
  EXPECT_EQ(problems_of(read("")), "log: the log is empty\n");
  const Log newer = read(R"({"type":"start","run":"r1","pid":41,"format":2})"
                         "\n"
                         R"({"type":"new","run":"r1"})"
                         "\n" +
                         to_log_line(origin, model_finding()));
  EXPECT_EQ(problems_of(newer), "log: the log has format 2, newer than this clvet's 1; showing what is understood\n");
  EXPECT_EQ(newer.findings.size(), 1);
}

TEST(UncheckedLaunches, FloodOfReasonsIsBoundedAndLosesNoLaunch) {
  std::vector<UncheckedLaunches> list;
  for (int index = 0; index < 1000; ++index) {
    const std::string number = std::to_string(index);
    add_unchecked(list, {.cause = "a", .reason = number, .launches = 1, .kernels = {number}});
    add_unchecked(list, {.cause = number, .reason = "b", .launches = 2});
  }
  uint64_t launches = 0;
  for (const UncheckedLaunches& entry : list) launches += entry.launches;
  EXPECT_EQ(launches, 3000);
  EXPECT_LT(list.size(), 70);
  EXPECT_TRUE(std::ranges::is_sorted(list, std::greater(), &UncheckedLaunches::launches));
}

TEST_F(Logs, FloodOfNotesIsCountedAndHidesNoError) {
  std::vector<FindingRecord> findings;
  for (uint32_t line = 0; line < 30; ++line) {
    findings.push_back(finding_at(line));
    findings.back().severity = Severity::note;
    findings.back().help = std::string(200'000, 'x');
  }
  findings.push_back(model_finding());
  const Log log = read(process_log(origin, findings));
  EXPECT_GT(log.omitted.notes, 0);
  EXPECT_EQ(log.summary().notes, 30);
  EXPECT_EQ(log.findings.back().record.severity, Severity::error);
}

std::string mutated(std::string text, std::mt19937& random) {
  const std::vector<std::string> pieces{"\"", "\\u001b", "-1",   "1e99", "18446744073709551615", "null", "[",
                                        "{}", "\n",      "\xff", "<b>"};
  for (size_t edits = 1 + random() % 3; edits > 0; --edits) {
    text.replace(random() % text.size(), random() % 4, pieces[random() % pieces.size()]);
  }
  return text;
}

TEST_F(Logs, DamagedLogsRenderAsPlainText) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const std::string text = mutated(sound, random);
    const Report report{read(text)};
    for (const std::string& output : {as_text(report, {}), as_json(report), as_sarif(report, "/src"),
                                      as_junit(report, FailOn::error), as_html(report)}) {
      for (const std::string_view line : split(output, '\n')) ASSERT_EQ(printable(line), line) << text;
    }
  }
}

TEST_F(Logs, DamagedSuppressionFileGivesItsEntryOrAnError) {
  std::mt19937 random(2);
  for (int round = 0; round < 1000; ++round) {
    const std::string text = mutated("[[suppress]]\nkernel = ['a', \"b\"]\nreason = 'known'\n", random);
    const Suppressions file = Suppressions::parse(text, "s.toml");
    ASSERT_NE(file.entries.empty(), file.errors.empty()) << text;
  }
}

}  // namespace
}  // namespace clvet::cli
