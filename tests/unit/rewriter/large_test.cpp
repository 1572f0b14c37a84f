#include <fmt/core.h>

#include "tests/unit/rewriter/twin.hpp"

namespace clvet::compiler {
namespace {

constexpr BarrierWorkaround kOldPocl = BarrierWorkaround::reconvergence;
constexpr const char* kConditionalBarrier = "if (n > a[0]) barrier(CLK_LOCAL_MEM_FENCE);";

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text + "\n";
  return all;
}

std::string kernel_of(const std::string& body) {
  return fmt::format("kernel void k(global int* a, int n) {{\n{}\n}}", body);
}

TEST(Outlining, LeavesSmallTwinsAndOtherDriversAlone) {
  EXPECT_EQ(Twin::for_driver(kOldPocl, kernel_of(repeated("n = a[n];", 80))).count("__clv_routine"), 0U);
  EXPECT_EQ(Twin::for_driver(BarrierWorkaround::none, kernel_of(repeated("n = a[n];", 90))).count("__clv_routine"), 0U);
}

TEST(Outlining, SharesOneRoutineAmongAccessesOfOneForm) {
  const Twin twin = Twin::for_driver(kOldPocl, kernel_of(repeated("n = a[n];", 100)));
  EXPECT_EQ(twin.slots().size(), 100U);
  EXPECT_EQ(twin.count("__clv_check("), 80U);
  EXPECT_EQ(twin.count("__clv_routine0("), 20U);
}

TEST(Outlining, KeepsTheChecksOfLoopsInPlace) {
  const Twin twin =
      Twin::for_driver(kOldPocl, kernel_of(repeated("n = a[n];", 80) + "for (int i = 0; i < n; i++) a[i] = 1;"));
  EXPECT_EQ(twin.count("__clv_routine"), 1U);
  EXPECT_EQ(twin.count("__CLV_NO_WRITE"), 1U);
}

TEST(Outlining, CountsTheCopiesThatCallsAndUnrollingMake) {
  const std::string helper = "int get(global int* a, int n) { return a[n]; }\n";
  EXPECT_EQ(Twin::for_driver(kOldPocl, helper + kernel_of(repeated("n = get(a, n);", 81))).count("__clv_routine"), 1U);
  const std::string loop = "for (int i = 0; i < 200; i += 2) a[n + i] = i;";
  EXPECT_EQ(Twin::for_driver(kOldPocl, kernel_of("#pragma unroll\n" + loop)).count("__clv_routine"), 1U);
  EXPECT_EQ(Twin::for_driver(kOldPocl, kernel_of(loop)).count("__clv_routine"), 0U);
}

TEST(Outlining, MakesAMisalignedAccessInPlace) {
  const std::string types = "typedef struct __attribute__((packed)) { char c; int i; } Packed;\n";
  const Twin twin =
      Twin::for_driver(kOldPocl, types + kernel_of(repeated("n = a[n];", 80) + "((global Packed*)a)->i = n;"));
  EXPECT_EQ(twin.count("if (__clv_routine0("), 1U);
}

TEST(Continuations, AreAskedForWithManyChecksInNestedLoops) {
  const auto asks = [](int loops, int checks) {
    const std::string nest = repeated("while (n < 9)", loops) + "{" + repeated("n = a[n];", checks) + "}";
    return Twin::for_driver(BarrierWorkaround::continuations, kernel_of(nest)).count("ask_for_continuations") == 1;
  };
  EXPECT_TRUE(asks(2, 13));
  EXPECT_FALSE(asks(2, 12));
  EXPECT_FALSE(asks(1, 40));
}

TEST(BarrierMerging, MergesOnlyManyBarriersAndOnlyForAnOldPocl) {
  const std::string many = kernel_of(repeated(kConditionalBarrier, 4));
  EXPECT_EQ(Twin::for_driver(kOldPocl, many).count("__clv_broadcast("), 1U);
  EXPECT_EQ(Twin::for_driver(BarrierWorkaround::continuations, many).count("__clv_broadcast("), 0U);
  EXPECT_EQ(Twin::for_driver(kOldPocl, kernel_of(repeated(kConditionalBarrier, 3))).count("__clv_broadcast("), 0U);
  const std::string constant = kernel_of(repeated("if (64 > 8) barrier(CLK_LOCAL_MEM_FENCE);", 9));
  EXPECT_EQ(Twin::for_driver(kOldPocl, constant).count("__clv_broadcast("), 0U);
}

TEST(BarrierMerging, LeavesAFunctionThatOnlySomeWorkItemsCall) {
  const std::string helper = "void wait(global int* a, int n) {" + repeated(kConditionalBarrier, 4) + "}\n";
  EXPECT_EQ(Twin::for_driver(kOldPocl, helper + kernel_of("wait(a, n);")).count("__clv_broadcast("), 1U);
  const std::string by_one = kernel_of("if (get_local_id(0) == 0) wait(a, n);");
  EXPECT_EQ(Twin::for_driver(kOldPocl, helper + by_one).count("__clv_broadcast("), 0U);
}

}  // namespace
}  // namespace clvet::compiler
