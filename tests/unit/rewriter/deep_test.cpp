#include "tests/unit/rewriter/twin.hpp"

namespace clvet::compiler {
namespace {

TEST(Races, StampsSharedMemoryOnly) {
  const Twin twin = Twin::with({.races = true}, R"(
    kernel void k(global int* a, constant int* c, int i) {
      int own[2] = {1, 2};
      a[i] = own[i] + c[i];
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{"a[i]"}));
  EXPECT_EQ(twin.count("__clv_check_race("), 1U);
  EXPECT_EQ(twin.count("__clv_mark_written("), 0U);
}

TEST(Races, StampsEachLaneOfASparseSwizzle) {
  const Twin twin = Twin::with({.races = true}, R"(
    kernel void k(global int4* v) {
      v[0].xw = 1;
    })");
  EXPECT_EQ(twin.count("__clv_check_race("), 2U);
}

TEST(Races, AdvancesTheClockAtABarrier) {
  const Twin twin = Twin::with({.races = true}, R"(
    kernel void k(local int* l) {
      barrier(CLK_LOCAL_MEM_FENCE);
    })");
  EXPECT_EQ(twin.count("__clv_advance_clock("), 1U);
  EXPECT_EQ(twin.source().barrier_fences, 1U);
}

TEST(Races, TakesTheReadBeforeACompareAndSwapForAGuess) {
  const Twin twin = Twin::with({.races = true}, R"(
    kernel void k(global int* a) {
      int old = a[0];
      atomic_cmpxchg(a, old, old + 1);
    })");
  EXPECT_EQ(twin.count("__CLV_READ | __CLV_RELEASED | __CLV_GUESSES"), 1U);
  EXPECT_EQ(twin.count("__CLV_ATOMIC"), 1U);
}

TEST(Races, MarksWhatRunsOnTheResultOfAnAtomic) {
  const Twin twin = Twin::with({.races = true}, R"(
    kernel void k(global int* a) {
      a[1] = 1;
      if (atomic_inc(a) == 0) a[2] = 1;
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{"a[1]", "atomic_inc(a)", "a[2]"}));
  EXPECT_EQ(twin.count("__CLV_WRITE | __CLV_RELEASED"), 1U);
  EXPECT_EQ(twin.count("__CLV_WRITE | __CLV_ACQUIRED"), 1U);
}

TEST(Uninitialized, ChecksReadsAndMarksWrites) {
  const Twin twin = Twin::with({.uninitialized = true}, R"(
    kernel void k(global int* a) {
      a[0] = a[1] + 1;
    })");
  EXPECT_EQ(twin.count("__clv_check_written("), 1U);
  EXPECT_EQ(twin.count("__clv_mark_written("), 1U);
  EXPECT_EQ(twin.count("__clv_check_race("), 0U);
}

TEST(Uninitialized, CopiesTheMarksOfAPlainCopy) {
  const Twin twin = Twin::with({.uninitialized = true}, R"(
    kernel void k(global int* a) {
      a[0] = a[1];
    })");
  EXPECT_EQ(twin.count("__clv_begin_move("), 1U);
  EXPECT_EQ(twin.count("__clv_end_move("), 1U);
  EXPECT_EQ(twin.count("__clv_check_written("), 0U);
}

TEST(Uninitialized, ReportsWhereAVariableIsUsed) {
  const Twin twin = Twin::with({.uninitialized = true}, R"(
    kernel void k(global int* a, int n) {
      int x = a[1];
      if (n) a[0] = x * x;
    })");
  EXPECT_EQ(twin.count("__clv_find_unwritten("), 1U);
  EXPECT_EQ(twin.count("__clv_report_unwritten("), 2U);
  EXPECT_EQ(twin.count("__clv_check_written("), 0U);
}

TEST(BarrierDivergence, LeavesAUniformBarrierAlone) {
  const Twin twin = Twin::with({.barriers = true}, R"(
    kernel void k(int n) {
      if (n > 0) barrier(CLK_LOCAL_MEM_FENCE);
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{}));
  EXPECT_EQ(twin.count("__clv_check_convergence("), 0U);
}

TEST(BarrierDivergence, ChecksABarrierAfterAnEarlyReturn) {
  const Twin twin = Twin::with({.barriers = true}, R"(
    kernel void k(int n) {
      if (get_local_id(0) > n) return;
      barrier(CLK_LOCAL_MEM_FENCE);
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{"barrier(CLK_LOCAL_MEM_FENCE)"}));
  EXPECT_EQ(twin.count("__clv_check_convergence("), 1U);
  EXPECT_EQ(twin.count("goto __clv_converge;"), 2U);
}

TEST(BarrierDivergence, SendsALoopThroughTheDispatch) {
  const Twin twin = Twin::with({.barriers = true}, R"(
    kernel void k(int n) {
      for (int i = get_local_id(0); i < n; i++) barrier(CLK_LOCAL_MEM_FENCE);
    })");
  EXPECT_EQ(twin.count("goto __clv_dispatch;"), 1U);
  EXPECT_EQ(twin.count("goto __clv_converge;"), 1U);
}

TEST(BarrierDivergence, SaysWhenItCannotCheck) {
  const Twin twin = Twin::with({.barriers = true}, R"(
    int wait(void) { barrier(CLK_LOCAL_MEM_FENCE); return 0; }
    kernel void k(int n) {
      while (get_local_id(0) < n + wait()) n--;
    })");
  EXPECT_EQ(twin.reasons(), Twin::Texts{"one stands where work-items cannot be compared"});
  EXPECT_EQ(twin.count("__clv_check_convergence("), 0U);
}

TEST(AsyncCopies, TracksACopyUntilEveryExit) {
  const Twin twin = Twin::with({.async_copies = true}, R"(
    kernel void k(global int* a, local int* l, int n) {
      event_t e = async_work_group_copy(l, a, 8, 0);
      if (n) return;
      l[0] = 1;
      wait_group_events(1, &e);
    })");
  EXPECT_EQ(twin.count("__clv_start_copy("), 1U);
  EXPECT_EQ(twin.count("__clv_check_pending_copies("), 1U);
  EXPECT_EQ(twin.count("__clv_end_copies("), 1U);
  EXPECT_EQ(twin.count("__clv_report_pending_copies("), 2U);
  EXPECT_EQ(twin.count("__clv_compare_copy("), 0U);
}

TEST(AsyncCopies, ComparesArgumentsThatMayDiffer) {
  const Twin twin = Twin::with({.barriers = true, .async_copies = true}, R"(
    kernel void k(global int* a, local int* l) {
      async_work_group_copy(l, a + get_local_id(0), 8, 0);
    })");
  EXPECT_EQ(twin.count("__clv_compare_copy("), 1U);
}

TEST(AsyncCopies, TellsTheShadowsEvenWhenNotAskedFor) {
  const Twin twin = Twin::with({.uninitialized = true}, R"(
    kernel void k(global int* a, local int* l) {
      async_work_group_copy(l, a, 8, 0);
    })");
  EXPECT_EQ(twin.count("__clv_start_copy("), 1U);
}

TEST(AsyncCopies, CostsAKernelWithoutCopiesNothing) {
  const Twin twin = Twin::with({.async_copies = true}, R"(
    kernel void k(global int* a) {
      a[0] = 1;
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{}));
  EXPECT_EQ(twin.count("__clv_copies"), 0U);
}

TEST(DivisionByZero, ChecksOnlyIntegersThatCanBeZero) {
  const Twin twin = Twin::with({.division = true}, R"(
    kernel void k(int n, float x, int4 v) {
      n = 7 / n + n / 2 + n % get_local_size(0);
      x = 1 / x;
      v %= v;
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{"7 / n", "v %= v"}));
}

TEST(DivisionByZero, LetsLaterPassesInstrumentTheDivisor) {
  const Twin twin = Twin::with({.races = true, .division = true}, R"(
    kernel void k(global int* a, int n) {
      n /= a[0];
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{"a[0]", "n /= a[0]"}));
}

TEST(NonFinite, ChecksFloatsOnly) {
  const Twin twin = Twin::with({.non_finite = true}, R"(
    kernel void k(global int* a, global float* f) {
      f[0] = f[1] * a[0];
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{"f[1]", "f[0]"}));
  EXPECT_EQ(twin.count("__clv_check_finite("), 2U);
}

}  // namespace
}  // namespace clvet::compiler
