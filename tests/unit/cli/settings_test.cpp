#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <map>

#include "common/base/text.hpp"
#include "common/formats/options.hpp"
#include "common/formats/paths.hpp"
#include "tests/unit/cli/samples.hpp"

namespace clvet {
namespace {

class Environment : public WithFolder {
 protected:
  void set(const char* name, const std::string& value) {
    saved_.try_emplace(name, environment_value(name));
    setenv(name, value.c_str(), 1);
  }
  void TearDown() override {
    for (const auto& [name, value] : saved_) setenv(name.c_str(), value.c_str(), 1);
    WithFolder::TearDown();
  }

  /// Runs are told apart by age, so each gets a time of its own.
  void log_run(const std::string& run, int pid, bool finished) {
    const std::string log = default_log_path(run);
    const RecordOrigin origin{run, pid};
    std::ofstream(log) << to_log_line(origin, StartRecord{}) << (finished ? to_log_line(origin, SummaryRecord{}) : "");
    std::filesystem::last_write_time(log, clock_ += std::chrono::seconds(1));
  }

 private:
  std::map<std::string, std::string> saved_;
  std::filesystem::file_time_type clock_ = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
};

TEST_F(Environment, BadVariableIsNamedAndLeavesTheOthersInForce) {
  set("CLVET_MODE", "fast");
  set("CLVET_ERROR_EXITCODE", "256");
  set("CLVET_FAIL_ON", " Warning ");
  set("CLVET_PROOFS", "off");
  std::vector<std::string> complaints;
  const Settings settings = read_settings(complaints);
  EXPECT_EQ(complaints, (std::vector<std::string>{"CLVET_MODE: 'fast' is not one of api, default, deep",
                                                  "CLVET_ERROR_EXITCODE: '256' is not an exit status from 0 to 255"}));
  EXPECT_EQ(settings.mode, Mode::standard);
  EXPECT_EQ(settings.error_exitcode, std::nullopt);
  EXPECT_EQ(settings.fail_on, FailOn::warning);
  EXPECT_FALSE(settings.proofs);
}

TEST(Options, KernelGlobsIncludeAndExclude) {
  EXPECT_TRUE(Settings{}.checks_kernel("any"));
  EXPECT_TRUE(Settings{.kernels = {"-gemm*"}}.checks_kernel("axpy"));
  EXPECT_FALSE(Settings{.kernels = {"gemm*"}}.checks_kernel("axpy"));
  EXPECT_FALSE((Settings{.kernels = {"gemm*", "-gemm_big"}}.checks_kernel("gemm_big")));
}

TEST(Options, EachFailLevelIncludesThoseBefore) {
  EXPECT_FALSE(fails({.warnings = 1}, FailOn::error));
  EXPECT_TRUE(fails({.warnings = 1}, FailOn::unchecked));
  EXPECT_FALSE(fails({.launches = {.unchecked = 1}}, FailOn::warning));
  EXPECT_TRUE(fails({.launches = {.unchecked = 1}}, FailOn::unchecked));
  EXPECT_FALSE(fails({.notes = 9}, FailOn::unchecked));
}

TEST_F(Environment, LogPatternExpands) {
  set("CLVET_TEST_JOB", "7");
  EXPECT_EQ(expand_log_path("%h/%q{CLVET_TEST_JOB}-%p-%%p-5%.log", {"run", 41, "node"}), "node/7-41-%p-5%.log");
  EXPECT_EQ(glob_of_log_pattern("[a]/%p.log"), "\\[a]/*.log");
  EXPECT_TRUE(fault_in_log_pattern("%q{OPEN"));
}

TEST_F(Environment, RanksOfOneJobShareARun) {
  EXPECT_NE(new_run_id(), new_run_id());
  set("PMIX_NAMESPACE", "job1");
  set("PMIX_RANK", "3");
  const std::string first = new_run_id();
  EXPECT_EQ(new_run_id(), first);
  EXPECT_EQ(origin_of_this_process(first).rank, 3);
  set("PMIX_NAMESPACE", "job2");
  EXPECT_NE(new_run_id(), first);
}

TEST_F(Environment, WithoutAHomeFoldersAreTemporaryAndPrivate) {
  for (const char* name : {"HOME", "XDG_CACHE_HOME"}) set(name, "");
  set("TMPDIR", folder);
  const std::filesystem::path cache = cache_folder();
  EXPECT_EQ(cache.parent_path().parent_path(), folder);
  EXPECT_EQ(std::filesystem::status(cache.parent_path()).permissions(), std::filesystem::perms::owner_all);
}

TEST_F(Environment, RunIdCannotLeaveTheStateFolder) {
  set("XDG_STATE_HOME", folder);
  EXPECT_EQ(default_log_path("../x"), folder / "clvet/runs/___x/log.jsonl");
}

TEST_F(Environment, RotationKeepsTwentyThatEndedAndTwentyThatDiedAndAllThatRun) {
  set("XDG_STATE_HOME", folder);
  log_run("running", getpid(), false);
  for (int run = 0; run < 25; ++run) log_run("died" + std::to_string(run), INT_MAX, false);
  for (int run = 0; run < 30; ++run) log_run("ended" + std::to_string(run), INT_MAX, true);

  const auto is_kept = [&](const std::string& run) { return std::filesystem::exists(folder / "clvet/runs" / run); };
  EXPECT_EQ(default_logs().size(), 41);
  EXPECT_EQ(default_logs().front(), default_log_path("ended29"));
  EXPECT_TRUE(is_kept("running") && is_kept("died5") && is_kept("ended10"));
  EXPECT_FALSE(is_kept("died4") || is_kept("ended9"));
}

}  // namespace
}  // namespace clvet
