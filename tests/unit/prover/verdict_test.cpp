// Tests what a verdict says besides bounds.
#include <gtest/gtest.h>

#include "tests/unit/prover/test_launch.hpp"

namespace clvet::proof {
namespace {

using Certainty = Footprint::Certainty;

std::shared_ptr<const ProgramInfo> kernel_with(const std::string& body) {
  return analyse("kernel void k(global int* a, global int* data, int n) { size_t i = get_global_id(0);" + body + "}");
}

Verdict verdict_of(const std::string& body, int n = 50) {
  return TestLaunch({64}, {16}).ints(1000).ints(1000).value(n).prove(kernel_with(body));
}

void expect_written(const std::string& body, ByteRange bytes, Certainty certainty) {
  const Footprint written = verdict_of(body).uses[0].written;
  EXPECT_EQ(written.bytes, bytes) << body;
  EXPECT_EQ(written.certainty, certainty) << body;
}

TEST(Footprints, AreAsCertainAsCanBeShown) {
  expect_written("if (i < n) a[i + 1] = 0;", {4, 204}, Certainty::all);
  expect_written("if (i < n) a[get_group_id(0) * 16 + get_local_id(0)] = 0;", {0, 200}, Certainty::all);
  expect_written("a[2 * i] = 0; a[2 * i + 1] = 0;", {0, 512}, Certainty::all);
  expect_written("for (; i < 10 * n; i += get_global_size(0)) a[i] = 0;", {0, 2000}, Certainty::all);
  expect_written("a[2 * i] = 0;", {0, 508}, Certainty::ends);
  expect_written("a[data[i] & 15] = 0;", {0, 64}, Certainty::some);
  expect_written("if (data[i]) a[i] = 0;", {0, 256}, Certainty::possible);
  expect_written("if (n < 0) a[i] = 0;", {}, Certainty::possible);
}

TEST(Footprints, HaveACoreWhereBytesAreSkipped) {
  const auto core = [](const std::string& body) { return verdict_of(body).uses[0].written.core; };
  EXPECT_EQ(core("a[2 * i + 1] = 0;"), (Box{{4, 0, 0}, {4, 64, 1}, {8, 0}}));
  EXPECT_EQ(core("if (i > 0 && i < 9) for (int x = 1; x < 9; x++) a[i * 10 + x] = 0;"),
            (Box{{44, 0, 0}, {32, 8, 1}, {40, 0}}));
  EXPECT_EQ(core("if (i % 3 == 0) a[i] = 0;"), Box{});
  EXPECT_EQ(core("a[data[i] & 15] = 0;"), Box{});
}

TEST(Footprints, KnowThePixelsOfAnImage) {
  const auto core = [](const std::string& pixel) {
    const auto program = analyse(
        "kernel void k(write_only image2d_t out) { int x = get_global_id(0), y = get_global_id(1);"
        "if (x < 6) write_imagef(out, (int2)(" +
        pixel + "), 0); }");
    return TestLaunch({8, 4}).image(16, 16).prove(program).uses[0].written.core;
  };
  EXPECT_EQ(core("x + 1, y + 2"), (Box{{1, 2, 0}, {6, 4, 1}}));
  EXPECT_EQ(core("x, x"), Box{});
  EXPECT_EQ(core("2 * x, y"), Box{});
}

TEST(Footprints, CoverEveryBufferWhenAPointerIsLost) {
  expect_written("*(global int*)((size_t)data + n) = 0;", {0, 4000}, Certainty::possible);
}

TEST(Footprints, FollowAFloatThatIsComparedWithZero) {
  const auto program = analyse("kernel void k(global float* y, float beta) { if (beta != 0.0f) y[0] *= beta; }");
  EXPECT_TRUE(TestLaunch({1}).ints(1).value(-0.0F).prove(program).uses[0].read.bytes.empty());
  EXPECT_EQ(TestLaunch({1}).ints(1).value(0.5F).prove(program).uses[0].read.certainty, Certainty::all);
}

TEST(Footprints, TellWhatIsReadBeforeItIsWritten) {
  const auto first = [](const std::string& body) { return verdict_of(body).uses[0].read_first.bytes; };
  EXPECT_EQ(first("a[i] += 1;"), (ByteRange{0, 256}));
  EXPECT_EQ(first("if (n == 0) a[i] = 0; else a[i] = a[i] * n;"), (ByteRange{0, 256}));
  EXPECT_EQ(first("for (; i < 2 * n; i += 64) a[i] = a[i] + 1;"), (ByteRange{0, 400}));
  EXPECT_EQ(first("a[i] = 0; a[i] += 1;"), ByteRange{});
  EXPECT_EQ(first("for (int j = 0; j < n; j++) a[j + 1] = a[j] + 1;"), ByteRange{});
  EXPECT_TRUE(verdict_of("data[i] = a[i];").uses[0].first_reads_copy);
  EXPECT_FALSE(verdict_of("data[i] = a[i] + 1;").uses[0].first_reads_copy);
}

TEST(Alignment, FollowsTheOffsetAndThePointer) {
  const auto program = kernel_with("((global int4*)(a + n))[i] = 0;");
  const auto with = [&](uint64_t misalignment, int n) {
    return TestLaunch({4})
        .pointer({.size = 256, .alignment = 128, .misalignment = misalignment})
        .ints(1)
        .value(n)
        .prove(program);
  };
  EXPECT_EQ(outcome(with(0, 4)), "proven");
  EXPECT_EQ(outcome(with(12, 1)), "proven");
  EXPECT_EQ(with(0, 1).faults.at(0).kind, FaultKind::misaligned);
  EXPECT_EQ(outcome(verdict_of("local int t[4]; *(local int4*)t = 0;")), "unknown");
}

TEST(AccessFlags, MatterOnlyWhereTheAccessIsReached) {
  const auto program = kernel_with("if (n) a[0] = data[0];");
  const auto with = [&](int n) {
    return TestLaunch({4})
        .pointer({.size = 4, .may_write = false})
        .pointer({.size = 4, .may_read = false})
        .value(n)
        .prove(program);
  };
  EXPECT_EQ(outcome(with(0)), "proven");
  const Verdict verdict = with(1);
  ASSERT_EQ(verdict.faults.size(), 2U);
  EXPECT_EQ(verdict.faults[0].kind, FaultKind::forbidden_read);
  EXPECT_EQ(verdict.faults[1].kind, FaultKind::forbidden_write);
}

TEST(Overflows, AreFoundOnlyBehindAddresses) {
  EXPECT_EQ(verdict_of("a[(int)i * n & 7] = 0;", 1 << 30).overflows.at(0).kind, Overflow::undefined);
  EXPECT_EQ(verdict_of("a[mul24(n, 2) & 7] = 0;", 1 << 23).overflows.at(0).kind, Overflow::mul24);
  EXPECT_EQ(verdict_of("a[(int)(float)n & 7] = 0;", (1 << 24) + 1).overflows.at(0).kind, Overflow::rounds);
  EXPECT_EQ(verdict_of("short x = n; a[x & 7] = 0;", 1 << 15).overflows.at(0).kind, Overflow::narrows);
  for (const char* harmless : {"a[i] = (int)i * n;", "a[(uint)i * n & 7] = 0;", "int x = i - 1; a[x + 1] = 0;",
                               "a[i < 2 ? (int)i * n & 7 : 0] = 0;"}) {
    EXPECT_TRUE(verdict_of(harmless, 1 << 30).overflows.empty()) << harmless;
  }
}

TEST(Overflows, AreFoundBehindTheirOwnGuard) {
  const std::string body = "int at = (int)i * n; if (at >= 0 && at < 1000) a[at] = 0;";
  EXPECT_EQ(verdict_of(body, INT32_MAX / 63).overflows.size(), 0U);
  EXPECT_EQ(verdict_of(body, INT32_MAX / 63 + 1).overflows.at(0).work_item[0], 63U);
  EXPECT_EQ(verdict_of("if (i < 2) {" + body + "}", INT32_MAX).overflows.size(), 0U);
}

TEST(Overflows, AreFoundInAFloatThatIsDivided) {
  const auto overflows = [](const std::string& body, uint64_t items) {
    return TestLaunch({items}).ints(items).ints(1).value(4096).prove(kernel_with(body)).overflows.size();
  };
  const std::string row = "int row = floor((float)i / n); a[row] = 0;";
  EXPECT_EQ(overflows(row, (1 << 24) + 1), 0U);
  EXPECT_EQ(overflows(row, (1 << 24) + 2), 1U);
  EXPECT_EQ(overflows("a[i] = (float)i / n;", 1 << 25), 0U);
}

TEST(Images, MustBeHitUnlessTheSamplerClamps) {
  const auto program = analyse(R"(kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 pixel = read_imagef(in, s, at + 1);
    if (all(at < get_image_dim(out))) write_imagef(out, at, pixel); })");
  constexpr uint32_t kNearest = 0x10;
  constexpr uint32_t kClampToEdge = 0x2;
  const auto with = [&](uint64_t side, uint32_t sampler) {
    return TestLaunch({8, 8}).image(side, 9).pointer({.sampler = sampler}).image(5, 5).prove(program);
  };
  EXPECT_EQ(outcome(with(8, kNearest | kClampToEdge)), "proven");
  EXPECT_EQ(outcome(with(9, kNearest)), "proven");
  EXPECT_EQ(with(8, kNearest).faults.at(0).coordinates, (std::array<int64_t, 3>{8, 1, 0}));
  EXPECT_EQ(with(9, kNearest).image_uses.size(), 2U);
}

TEST(Remembering, IgnoresValuesThatDoNotMatter) {
  const auto program = analyse(R"(typedef struct { int count, gain; } Job;
    kernel void k(global int* a, Job job, int bias) { if (get_global_id(0) < job.count) a[get_global_id(0)] = job.gain + bias; })");
  Prover prover(program, program->kernels[0]);
  const auto with = [&](int count, int gain, int bias) {
    const TestLaunch launch = TestLaunch({64}).ints(32).value(std::array{count, gain}).value(bias);
    return prover.prove(launch.range, launch.arguments);
  };
  EXPECT_EQ(with(32, 1, 2), with(32, 3, 4));
  EXPECT_EQ(outcome(*with(32, 1, 2)), "proven");
  EXPECT_EQ(outcome(*with(33, 1, 2)), "bad");
}

TEST(Remembering, LooksAtWhatIsComputedFromAValue) {
  const auto program = kernel_with("a[n * 2 / 2 % 2 * 64 + i] = 0;");
  Prover prover(program, program->kernels[0]);
  const auto with = [&](int step) {
    const TestLaunch launch = TestLaunch({64}).ints(100).ints(1).value(step);
    return prover.prove(launch.range, launch.arguments);
  };
  EXPECT_EQ(with(2), with(1000));
  EXPECT_EQ(outcome(*with(4)), "proven");
  EXPECT_EQ(outcome(*with(5)), "bad");
  EXPECT_EQ(with(1 << 30)->overflows.size(), 1U);
}

class RememberingExtents : public testing::Test {
 protected:
  void use(const std::string& body) {
    const auto program = kernel_with(body);
    prover_.emplace(program, program->kernels[0]);
  }

  std::shared_ptr<const Verdict> with(const Argument& pointer, int n = 0) {
    const TestLaunch launch = TestLaunch({64}).pointer(pointer).ints(64).value(n);
    return prover_->prove(launch.range, launch.arguments);
  }

  std::optional<Prover> prover_;
};

TEST_F(RememberingExtents, OneProofServesEveryBufferThatIsLargeEnough) {
  use("a[i] = 0;");
  const auto first = with({.size = 1000});
  EXPECT_EQ(with({.size = 256}), first);
  EXPECT_EQ(with({.size = 1 << 20}), first);
  EXPECT_EQ(outcome(*with({.size = 255})), "bad");
  EXPECT_EQ(outcome(*with({.excluded = 4, .size = 1000})), "bad");
  EXPECT_EQ(with({.size = 256}), first);
}

TEST_F(RememberingExtents, FootprintsMoveWithThePointer) {
  use("a[(int)i - 1] = 0;");
  EXPECT_EQ(with({.before = 40, .size = 1000})->uses[0].written.bytes, (ByteRange{36, 292}));
  EXPECT_EQ(with({.before = 4, .size = 1000})->uses[0].written.bytes, (ByteRange{0, 256}));
  EXPECT_EQ(outcome(*with({.size = 1000})), "bad");
  EXPECT_EQ(outcome(*with({.before = 42, .size = 1000, .misalignment = 42})), "bad");
}

TEST_F(RememberingExtents, AnAccessThatMayGoAnywhereCoversEachBufferWhole) {
  use("a[data[i]] = 0;");
  EXPECT_EQ(with({.size = 400})->uses[0].written.bytes, (ByteRange{0, 400}));
  EXPECT_EQ(with({.size = 800})->uses[0].written.bytes, (ByteRange{0, 800}));
}

TEST_F(RememberingExtents, NullIsNotAnotherSize) {
  use("if (a) data[i + 1] = 0;");
  EXPECT_EQ(outcome(*with({})), "proven");
  EXPECT_EQ(outcome(*with({.size = 4})), "bad");
}

TEST_F(RememberingExtents, TheCacheGrowsForLaunchesThatComeBack) {
  use("a[i + n] = 0;");
  const auto round = [&] {
    std::vector<std::shared_ptr<const Verdict>> verdicts(100);
    for (size_t n = 0; n < verdicts.size(); ++n) verdicts[n] = with({.size = 1000}, static_cast<int>(n));
    return verdicts;
  };
  for (int warm_up = 0; warm_up < 4; ++warm_up) round();
  EXPECT_EQ(round(), round());
}

}  // namespace
}  // namespace clvet::proof
