#include "common/formats/suppressions.hpp"

#include <gtest/gtest.h>

#include "cli/report/baseline.hpp"
#include "tests/unit/cli/samples.hpp"

namespace clvet {
namespace {

bool suppresses(const std::string& criteria, const FindingRecord& finding = model_finding()) {
  const Suppressions file = Suppressions::parse("[[suppress]]\nreason = 'known'\n" + criteria, "s.toml");
  EXPECT_EQ(file.errors, std::vector<std::string>());
  return file.match(finding).has_value();
}

std::string only_error(const std::string& text) {
  const Suppressions file = Suppressions::parse(text, "s.toml");
  return file.errors.size() == 1 ? file.errors.front() : std::to_string(file.errors.size()) + " errors";
}

TEST(Suppression, MatchesByEachCriterion) {
  for (const char* criteria :
       {"id = 'kernel-*'", "kernel = ['other', 'heights']", "function = 'main'", "file = 'app.c'", "file = 'src/*.c'",
        "library = 'libc'", "library = 'libc.so'", "message = '*points*'"}) {
    EXPECT_TRUE(suppresses(criteria)) << criteria;
  }
  for (const char* criteria : {"kernel = 'height'", "function = 'make'", "file = 'pp.c'", "library = 'lib'",
                               "kernel = 'heights'\nfunction = 'other'"}) {
    EXPECT_FALSE(suppresses(criteria)) << criteria;
  }
}

TEST(Suppression, WrittenForTheFirstReleaseStillMatches) {
  EXPECT_TRUE(suppresses("message = '* 1 bytes past *'", {.message = "it reads 1 byte past the end"}));
  FindingRecord finding = model_finding();
  finding.kernel->at.file = "/src/heights.cl";
  finding.kernel->at.source = "<source of program #1>";
  EXPECT_TRUE(suppresses("file = '<source of program #1>'", finding));
}

TEST(Suppression, KernelStarNeedsAKernel) { EXPECT_FALSE(suppresses("kernel = '*'", {.id = "map-leak"})); }

TEST(Suppression, FunctionMatchesWithoutItsParameters) {
  EXPECT_TRUE(suppresses("function = 'cv::run'", {.stack = {{"cv::run(int, char*)"}}}));
}

TEST(Suppression, FileFromWindowsReadsLikeACleanOne) {
  const Suppressions file = Suppressions::parse(
      "\xef\xbb\xbf[[suppress]]\r\nid = \"Kernel_Out_Of_BOUNDS\"\r\nreason = \"known\"\r\n", "s.toml");
  EXPECT_EQ(file.match(model_finding()), 0);
}

TEST(Suppression, ErrorsNameFileLineAndCause) {
  EXPECT_EQ(only_error("[[suppress]]\nreason = 'x'\nid = 'kernel-out-of-bonds'"),
            "s.toml:3: there is no check 'kernel-out-of-bonds'; did you mean 'kernel-out-of-bounds'?");
  EXPECT_EQ(only_error("[[suppress]]\nreason = 'x'\nkernal = 'a'"),
            "s.toml:3: unknown key 'kernal'; did you mean 'kernel'?");
  EXPECT_EQ(only_error("[[suppress]]\nreason = 'x'\nkernel = 3"), "s.toml:3: 'kernel' needs some text in quotes");
  EXPECT_TRUE(only_error("\n[[suppress]]\nkernel = 'a'").starts_with("s.toml:2: the entry has no reason"));
  EXPECT_TRUE(only_error("[[suppress]]\nreason = 'x'").starts_with("s.toml:1: the entry would match every finding"));
  EXPECT_TRUE(only_error("\n\nid = unquoted").starts_with("s.toml:3: "));
  EXPECT_TRUE(only_error("kernel = \u00e9").starts_with("s.toml:1: "));
  EXPECT_TRUE(only_error("[[-]]\n[[?]]").starts_with("s.toml:2: "));
  EXPECT_EQ(Suppressions::load("/").errors, std::vector<std::string>{"/: cannot read suppressions: Is a directory"});
}

TEST(Suppression, NonAsciiTextSurvivesInValuesKeysAndErrors) {
  const std::string letters = "\u00e9\u0416\u3042\ufe70\u4e2d\U0001f600";
  const Suppressions file =
      Suppressions::parse("[[suppress]]\nkernel = 'k'\nreason = \"\"\"\\\n" + letters + "\"\"\"", "s");
  EXPECT_EQ(file.entries.at(0).reason, letters);
  EXPECT_TRUE(only_error("'" + letters + "' = 1").starts_with("s.toml:1: unexpected '" + letters + "'"));
  EXPECT_TRUE(only_error("\u00e9 = 1").ends_with("'\u00e9'"));
}

TEST(Suppression, BadEntryDoesNotCostTheGoodOnes) {
  const Suppressions file =
      Suppressions::parse("[[suppress]]\nkernel = 'a'\n[[suppress]]\nkernel = 'heights'\nreason = 'x'", "s.toml");
  EXPECT_EQ(file.errors.size(), 1);
  EXPECT_EQ(file.entries.at(file.match(model_finding()).value()).line, 3);
}

TEST(Suppression, GeneratedEntryMatchesItsFindingWhateverItsNames) {
  FindingRecord finding = model_finding();
  finding.message = "\"quotes\" \\ \x1b \xff\n";
  finding.stack.front() = {"Grid<int*>::operator[](unsigned long)", "/src/caf\xe9 [1].cpp", 7};
  const Suppressions file = Suppressions::parse(cli::suppressions_for({{finding}}), "s.toml");
  EXPECT_EQ(file.errors, std::vector<std::string>());
  EXPECT_EQ(file.match(finding), 0);
  EXPECT_EQ(file.match(model_finding()), std::nullopt);
}

}  // namespace
}  // namespace clvet
