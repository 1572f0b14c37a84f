#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "common/formats/record.hpp"

namespace clvet {

inline FindingRecord model_finding() {
  const Frame launch{"main", "/src/app.c", 32, "/src/app"};
  return {.key = "c91e",
          .id = "kernel-out-of-bounds",
          .message = "kernel 'heights' reads 4 bytes past the end of 'points'",
          .details = {"'points' (argument 0) is buffer #1: 49152 bytes, room for 12288 int"},
          .help = "for points packed in threes, use vload3",
          .call = "clEnqueueNDRangeKernel",
          .stack = {launch, {"__libc_start_main", "", 0, "/lib/libc.so.6", 0x2724a}},
          .kernel = KernelRecord{"heights",
                                 {"<source of program #1>", 3, 12, 25, "  int4 p = vload4(0, &points[3 * i]);",
                                  "16-byte read"},
                                 "proof"},
          .related = {{"buffer made", "clCreateBuffer", {{"make", "/src/util.h", 74}, {"main", "/src/app.c", 27}}}},
          .extent = Extent{"buffer #1", 49152, 49140, 49156},
          .objects = {"buffer #1"}};
}

/// A folder that lasts as long as the test.
class WithFolder : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "clvet-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(folder / name, std::ios::binary) << text;
    return folder / name;
  }

  std::filesystem::path folder;
};

}  // namespace clvet
