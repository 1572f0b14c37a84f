// Makes each GoogleTest test fail on the OpenCL mistakes that it makes, when the program runs under clvet.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <string>

#include "clvet/clvet.h"

namespace clvet {

class GoogleTestListener : public testing::EmptyTestEventListener {
 public:
  /// With CLVET_WARNINGS, warnings fail a test as well as errors.
  explicit GoogleTestListener(int lowest_severity = CLVET_ERRORS) : lowest_severity_(lowest_severity) {}

  /// Call it once, before RUN_ALL_TESTS or as the initialiser of a static.
  static bool install(int lowest_severity = CLVET_ERRORS) {
    testing::UnitTest::GetInstance()->listeners().Append(new GoogleTestListener(lowest_severity));
    return true;
  }

  void OnTestIterationStart(const testing::UnitTest& /*tests*/, int iteration) override { iteration_ = iteration; }

  // A repeat within one region is not a new finding, so each run of each test has a region of its own.
  void OnTestStart(const testing::TestInfo& test) override {
    std::string region = std::string(test.test_suite_name()) + '.' + test.name();
    if (iteration_ > 0) region += " (run " + std::to_string(iteration_ + 1) + ')';
    clvet_collect();
    clvet_region_begin(region.c_str());
    for (int severity = lowest_severity_; severity <= CLVET_ERRORS; ++severity)
      before_[severity] = clvet_count(severity);
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    clvet_collect();
    clvet_region_end();
    for (int severity = lowest_severity_; severity <= CLVET_ERRORS; ++severity) {
      for (size_t index = before_[severity]; index < clvet_count(severity); ++index) {
        ADD_FAILURE_AT(test.file(), test.line()) << text_of(severity, index);
      }
    }
  }

 private:
  static std::string text_of(int severity, size_t index) {
    std::string text(clvet_describe(severity, index, nullptr, 0), '\0');
    clvet_describe(severity, index, &text[0], text.size() + 1);
    return text.empty() ? "clvet has a finding in its log" : text;
  }

  int lowest_severity_;
  int iteration_ = 0;
  std::array<size_t, CLVET_ERRORS + 1> before_{};
};

}  // namespace clvet
