// A proof that is carried over to other offsets must say what a new proof would.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/unit/prover/test_launch.hpp"

namespace clvet::proof {
namespace {

constexpr Prover::Options kDefaultMode{.finds_races = true};

std::shared_ptr<const ProgramInfo> kernel_with_offsets(const std::string& body) {
  return analyse(
      "kernel void k(global int* a, global int* b, int n, uint m, int count) {"
      "  int i = get_global_id(0), l = get_local_id(0);" +
      body + "}");
}

struct Offsets {
  int n = 0;
  uint32_t m = 0;
  uint64_t global = 0;
  uint64_t elements = 1000;
  uint64_t before = 0;

  TestLaunch launch() const {
    return TestLaunch({64}, {16}, {global})
        .pointer({.before = before, .size = elements * 4, .alignment = 128})
        .ints(elements)
        .value(n)
        .value(m)
        .value(60);
  }
};

class Shifting : public testing::Test {
 protected:
  void use(const std::string& body) {
    const auto program = kernel_with_offsets(body);
    prover_.emplace(program, program->kernels[0], kDefaultMode);
  }

  Verdict with(const Offsets& offsets) {
    const TestLaunch launch = offsets.launch();
    return *prover_->prove(launch.range, launch.arguments);
  }

  std::optional<Prover> prover_;
};

TEST_F(Shifting, OneProofServesEveryOffsetThatLeavesRoom) {
  use("if (i < count) for (int k = 0; k < 3; k++) a[n + i] += b[m * 8 + i + k];");
  for (int n = 0; n <= 940; n += 10) {
    const Verdict verdict = with({.n = n, .m = static_cast<uint32_t>(n / 10)});
    EXPECT_EQ(outcome(verdict), "proven");
    EXPECT_EQ(verdict.uses[0].written.bytes, (ByteRange{n * 4UL, n * 4UL + 240}));
    EXPECT_EQ(verdict.uses[1].read.bytes, (ByteRange{n / 10 * 32UL, n / 10 * 32UL + 248}));
  }
  EXPECT_EQ(prover_->proofs_made(), 1U);
  EXPECT_EQ(outcome(with({.n = 941})), "bad");
  EXPECT_EQ(outcome(with({.n = 5})), "proven");
  EXPECT_EQ(outcome(with({.n = -1})), "bad");
}

TEST_F(Shifting, TheGlobalOffsetCountsUnlessAGuardSeesIt) {
  use("a[i] = 0;");
  with({});
  EXPECT_EQ(with({.global = 100}).uses[0].written.bytes, (ByteRange{400, 656}));
  EXPECT_EQ(prover_->proofs_made(), 1U);
  use("if (i < count) a[i] = 0;");
  with({});
  EXPECT_EQ(with({.global = 50}).uses[0].written.bytes, (ByteRange{200, 240}));
}

TEST_F(Shifting, AnOverflowIsFoundWhereTheBufferHasRoom) {
  use("a[n + i] = 0;");
  constexpr uint64_t kHuge = uint64_t{1} << 33;
  EXPECT_EQ(outcome(with({.elements = kHuge})), "proven");
  EXPECT_EQ(with({.n = INT32_MAX - 63, .elements = kHuge}).overflows.size(), 0U);
  EXPECT_EQ(prover_->proofs_made(), 1U);
  EXPECT_EQ(with({.n = INT32_MAX - 62, .elements = kHuge}).overflows.size(), 1U);
}

TEST_F(Shifting, AlignmentIsKept) {
  use("((global int4*)(a + n))[i] = 0;");
  EXPECT_EQ(outcome(with({})), "proven");
  EXPECT_EQ(outcome(with({.n = 4})), "proven");
  EXPECT_EQ(with({.n = 6}).faults.at(0).kind, FaultKind::misaligned);
}

TEST_F(Shifting, AccessesThatMoveApartCanRace) {
  use("a[i] = a[i + n] + 1;");
  EXPECT_EQ(with({.n = 64}).races.size(), 0U);
  EXPECT_EQ(with({.n = 63}).races.size(), 1U);
}

std::string random_index(std::mt19937& random, const std::string& offset) {
  constexpr std::array kForms{"i + {}",
                              "(uint)i + {}",
                              "(long)i + {}",
                              "(uchar)(i + {})",
                              "(short)(i + {})",
                              "({} + i) * 2",
                              "({} + i) << 1",
                              "mad24((int){}, 4, i)",
                              "(int){} - l + 15",
                              "({} + i) / 2",
                              "({} + i) * l",
                              "({} + i) & 63",
                              "min((int){} + i, count)",
                              "l < 8 ? i + {0} : {0} + l",
                              "l < 8 ? i + {} : i",
                              "i + k * 64 + {}",
                              "(i + {0}) - {0}",
                              "get_global_id(0) - 1 + {}",
                              "i + {} + (b[i] & 3)"};
  return fmt::format(fmt::runtime(kForms[random() % kForms.size()]), offset);
}

std::string random_body(std::mt19937& random) {
  constexpr std::array kOffsets{"n", "m", "(n + 1)", "(n % 7)", "(m * 3)", "(n + m)", "0"};
  constexpr std::array kGuards{"1", "1", "l < 9", "l != 3", "i < count", "i + n < 500", "n > 9"};
  const std::string usual = kOffsets[random() % kOffsets.size()];
  std::string body = "for (int k = 0; k < 2; k++) {";
  for (int left = 1 + static_cast<int>(random() % 3); left > 0; --left) {
    const std::string offset = random() % 4 != 0 ? usual : kOffsets[random() % kOffsets.size()];
    const char* guard = kGuards[random() % kGuards.size()];
    const char* buffer = random() % 3 != 0 ? "a" : "b";
    body += fmt::format("if ({}) {}[{}] += 1;\n", guard, buffer, random_index(random, offset));
  }
  return body + "}";
}

Offsets random_offsets(std::mt19937& random) {
  constexpr std::array<int64_t, 6> kEdges{0, 256, 1000, 1 << 15, int64_t{1} << 31, int64_t{1} << 32};
  const auto value = [&] {
    const auto near = static_cast<int64_t>(random() % 200);
    return random() % 3 != 0 ? near : kEdges[random() % kEdges.size()] - near;
  };
  return {.n = static_cast<int>(value()),
          .m = static_cast<uint32_t>(value()),
          .global = random() % 8 == 0 ? random() % 50 : 0,
          .elements = random() % 2 == 0 ? 1000 : uint64_t{1} << 35,
          .before = random() % 4 == 0 ? random() % 100 * 4 : 0};
}

std::string claims_of(const Verdict& verdict) {
  std::string text =
      fmt::format("{}: {} unproven, {} overflows, {} races, {} rows", outcome(verdict), verdict.unproven_sites.size(),
                  verdict.overflows.size(), verdict.races.size(), verdict.row_overruns.size());
  for (const ArgumentUse& use : std::span(verdict.uses).first(2)) {
    for (const Footprint& each : {use.read, use.written, use.read_first}) {
      text += fmt::format("; [{}, {}) {} {} {}", each.bytes.begin, each.bytes.end, static_cast<int>(each.certainty),
                          each.core.origin[0], each.core.extent[0]);
    }
  }
  return text;
}

TEST(ShiftingRandomKernels, GivesTheVerdictsOfNewProofs) {
  const char* wanted = std::getenv("CLVET_TEST_KERNELS");
  constexpr int kLaunchesPerKernel = 24;
  int carried = 0;
  for (uint32_t seed = 0; seed < (wanted != nullptr ? std::stoul(wanted) : 80) && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    const std::string body = random_body(random);
    const auto program = kernel_with_offsets(body);
    for (int attempt = 0; attempt < kLaunchesPerKernel; ++attempt) {
      Prover prover(program, program->kernels[0], kDefaultMode);
      const TestLaunch first = random_offsets(random).launch();
      TestLaunch second = random_offsets(random).launch();
      prover.prove(first.range, first.arguments);
      const Verdict verdict = *prover.prove(second.range, second.arguments);
      if (prover.proofs_made() != 1) continue;
      ++carried;
      second.options = kDefaultMode;
      EXPECT_EQ(claims_of(verdict), claims_of(second.prove(program))) << "seed " << seed << "\n" << body;
    }
  }
  EXPECT_GT(carried, 100);
}

}  // namespace
}  // namespace clvet::proof
