// PoCL builds no C++ for OpenCL, so these tests take such source to a verdict without a driver.
#include <gtest/gtest.h>

#include "tests/unit/prover/spirv_module.hpp"
#include "tests/unit/prover/test_launch.hpp"

namespace clvet::proof {
namespace {

constexpr const char* kGridKernels = R"(namespace grid {
template <class T> struct View {
  global T* cells;
  int pitch;
  global T& at(int x, int y) const { return cells[y * pitch + x]; }
};
struct Step { int by; };
int operator+(int at, Step step) { return at + step.by; }
void wrap(int& at, int count) { at %= count; }
}
kernel void shifted(global int* out, int pitch) {
  grid::View<int>{out, pitch}.at((int)get_global_id(0) + grid::Step{1}, get_global_id(1)) = 1;
}
kernel void wrapped(global int* out, int count) {
  int at = get_global_id(0) + 1;
  grid::wrap(at, count);
  out[at] = 1;
})";

class CppForOpenCl : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_spirv_tools()) GTEST_SKIP() << "LLVM's translator to SPIR-V is missing";
    program_ = analyse(kGridKernels, "-cl-std=CLC++");
  }

  Verdict verdict_of(const std::string& kernel, const TestLaunch& launch) const {
    const auto found = std::ranges::find(program_->kernels, kernel, &KernelInfo::name);
    return launch.prove(program_, found - program_->kernels.begin());
  }

  std::shared_ptr<const ProgramInfo> program_;
};

TEST_F(CppForOpenCl, FollowsTemplatesMembersAndOperators) {
  EXPECT_EQ(outcome(verdict_of("shifted", TestLaunch({7, 4}).ints(32).value(8))), "proven");
  const Verdict verdict = verdict_of("shifted", TestLaunch({8, 4}).ints(32).value(8));
  ASSERT_EQ(outcome(verdict), "bad");
  EXPECT_EQ(verdict.faults[0].offset, 128);
  EXPECT_EQ(program_->sites[verdict.faults[0].site].span.line, 12U);
}

TEST_F(CppForOpenCl, SeesWhatAReferenceChanges) {
  EXPECT_EQ(outcome(verdict_of("wrapped", TestLaunch({60}).ints(60).value(60))), "proven");
  EXPECT_EQ(outcome(verdict_of("wrapped", TestLaunch({60}).ints(60).value(61))), "bad");
}

}  // namespace
}  // namespace clvet::proof
