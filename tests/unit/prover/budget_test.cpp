// A proof ends within its budget of steps, and what it leaves out is unproven.
#include <gtest/gtest.h>

#include <fmt/format.h>
#include "tests/unit/prover/test_launch.hpp"

namespace clvet::proof {
namespace {

constexpr uint64_t kFullBudget = Prover::Options().steps;
constexpr uint64_t kLargestSingleCharge = 1000;

constexpr const char* kInterpreter = R"(
#define STEP(p, q, r, s, k) switch (code[(k) & 15] + w) { \
  case 1: if (p + q < n) { p += q; w = table[p]; } break; \
  case 2: if (p > r && p < n) { p -= r; w = table[p]; } break; \
  case 3: if (p + s + 1 < n) w = table[p += s + 1]; }
#define X4(k) STEP(a, b, c, d, k) STEP(d, a, b, c, k + 1) STEP(c, d, a, b, k + 2) STEP(b, c, d, a, k + 3)
#define X16 X4(0) X4(4) X4(8) X4(12)
kernel void k(global const uint* code, global const uint* table, global uint* out, uint n) {
  uint w = code[get_global_id(0)], a = 1, b = 2, c = 3, d = 4;
  X16 X16 X16 X16
  out[get_global_id(0)] = table[(a + b + c + d) & 15];
})";

constexpr const char* kHeapWalk = R"(
kernel void k(global const uint* start, global uint* hits, global uint* unused, uint n) {
  uint node = start[get_global_id(0)];
  while (node * 2 < n) node *= 2;
  atomic_inc(&hits[node]);
})";

TEST(Budget, HardLaunchesEndWithinItAndLaterOnesSooner) {
  for (const char* source : {kInterpreter, kHeapWalk}) {
    const auto program = analyse(source);
    Prover prover(program, program->kernels[0]);
    uint64_t steps = 0;
    for (uint32_t launch = 0; launch < 40; ++launch) {
      const TestLaunch given = TestLaunch({16}, {16}).ints(16).ints(1 << 20).ints(16).value((1 << 20) - launch);
      const auto verdict = prover.prove(given.range, given.arguments);
      EXPECT_EQ(outcome(*verdict), "unknown");
      EXPECT_LE(verdict->steps, kFullBudget + kLargestSingleCharge);
      steps += verdict->steps;
    }
    EXPECT_LT(steps, 2 * kFullBudget) << source;
  }
}

TEST(Budget, WhatIsNotReachedMayTouchAnything) {
  const auto program = analyse(kInterpreter);
  TestLaunch launch = TestLaunch({16}, {16}).ints(16).ints(16).ints(64).value(16);
  launch.options.steps = 200'000;
  const Verdict verdict = launch.prove(program);
  EXPECT_EQ(verdict.unproven_sites.back(), program->kernels[0].sites.back());
  EXPECT_NE(verdict.unproven_sites.front(), program->kernels[0].sites.front());
  EXPECT_EQ(verdict.uses[2].written.bytes, (ByteRange{0, 256}));
  EXPECT_EQ(verdict.uses[2].written.certainty, Footprint::Certainty::possible);
  EXPECT_TRUE(verdict.uses[0].written.bytes.empty());
}

TEST(Budget, AHugeKernelCostsOnlyItsOwnSummary) {
  std::string source = "void f0(global int* a, int* x) { *x = *x * 3 + 1; }\n";
  for (int level = 1; level <= 40; ++level) {
    source += fmt::format("void f{0}(global int* a, int* x) {{ f{1}(a, x); f{1}(a, x); }}\n", level, level - 1);
  }
  source += "kernel void huge(global int* a) { int x = a[0]; f40(a, &x); a[1] = x; }\n";
  const auto program = analyse(source + "kernel void small(global int* a) { a[1] = 0; }");
  EXPECT_EQ(program->kernels[0].summary.failure, "it is too large once its calls are expanded");
  EXPECT_EQ(outcome(TestLaunch({1}).ints(2).prove(program, 1)), "proven");
}

}  // namespace
}  // namespace clvet::proof
