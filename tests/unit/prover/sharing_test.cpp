// The usual ways to share memory are proven, and the usual mistakes in them have witnesses.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/unit/prover/test_launch.hpp"

namespace clvet::proof {
namespace {

struct Shape {
  const char* name;
  TestLaunch::Sizes global;
  TestLaunch::Sizes local;
  int n;
  const char* body;  // It races if NEEDED, which is a barrier, is left out.
};

void PrintTo(const Shape& shape, std::ostream* out) { *out << shape.name; }

// clang-format off
std::vector<Shape> common_shapes() { return {
    {"gemm", {256, 256}, {16, 16}, 256, R"(
      local int a[16][16], b[16][16];
      int sum = 0;
      for (int t = 0; t < n; t += 16) {
        a[y][x] = in[gy * n + t + x];
        b[y][x] = in[(t + y) * n + gx];
        WAIT;
        for (int k = 0; k < 16; k++) sum += a[y][k] * b[k][x];
        NEEDED;
      }
      out[gy * n + gx] = sum;)"},
    {"blocked_gemm", {64, 64}, {8, 8}, 256, R"(
      local int a[16 * 32], b[16 * 32];
      int sums[4][4] = {{0}}, tid = y * 8 + x;
      for (int k0 = 0; k0 < n; k0 += 16) {
        for (int m = 0; m < 2; m++) for (int k = 0; k < 4; k++) {
          int mg = m + tid % 16 * 2, kg = k + tid / 16 * 4;
          a[kg * 32 + mg] = in[(k0 + kg) * n + get_group_id(0) * 32 + mg];
          b[kg * 32 + mg] = in[(k0 + kg) * n + get_group_id(1) * 32 + mg];
        }
        WAIT;
        for (int k = 0; k < 16; k += 2) for (int u = 0; u < 2; u++)
          for (int j = 0; j < 4; j++) for (int i = 0; i < 4; i++)
            sums[j][i] += a[(k + u) * 32 + x + i * 8] * b[(k + u) * 32 + y * 4 + j];
        NEEDED;
      }
      for (int j = 0; j < 4; j++) for (int i = 0; i < 4; i++)
        out[(get_group_id(1) * 32 + y * 4 + j) * n + get_group_id(0) * 32 + x + i * 8] += sums[j][i];)"},
    {"padded_transpose", {112, 112}, {16, 16}, 100, R"(
      local int t[16][17];
      if (gx < n && gy < n) t[y][x] = in[gy * n + gx];
      NEEDED;
      int column = get_group_id(1) * 16 + x, row = get_group_id(0) * 16 + y;
      if (column < n && row < n) out[row * n + column] = t[x][y];)"},
    {"halo", {1024}, {64}, 1000, R"(
      local int t[66];
      if (gx < n) t[x + 1] = in[gx]; else t[x + 1] = 0;
      if (x == 0) t[0] = gx > 0 ? in[gx - 1] : 0;
      if (x == 63) t[65] = in[gx + 1];
      NEEDED;
      if (gx < n) out[gx] = t[x] + t[x + 1] + t[x + 2];)"},
    {"halo_by_loops", {64, 64}, {16, 16}, 64, R"(
      local int t[18][18];
      for (int j = y; j < 18; j += 16) for (int i = x; i < 18; i += 16) t[j][i] = in[j * n + i];
      NEEDED;
      int sum = 0;
      for (int j = -1; j <= 1; j++) for (int i = -1; i <= 1; i++) sum += t[y + 1 + j][x + 1 + i];
      out[gy * n + gx] = sum;)"},
    {"halo_by_a_flat_loop", {64, 64}, {16, 16}, 64, R"(
      local int t[18][18];
      for (int i = y * 16 + x; i < 18 * 18; i += 256) t[i / 18][i % 18] = in[i];
      NEEDED;
      out[gy * n + gx] = t[y][x + 1] + t[y + 2][x + 1] + t[y + 1][x] + t[y + 1][x + 2];)"},
    {"halving_tree", {4096}, {256}, 60000, R"(
      local int t[256];
      int sum = 0;
      for (size_t i = gx; i < n; i += get_global_size(0)) sum += in[i];
      t[x] = sum;
      WAIT;
      for (uint width = get_local_size(0) / 2; width > 0; width /= 2) {
        if (x < width) t[x] += t[x + width];
        NEEDED;
      }
      if (x == 0) out[get_group_id(0)] = t[0];)"},
    {"doubling_tree", {1024}, {256}, 0, R"(
      local int t[256];
      t[x] = in[gx];
      for (int step = 1; step < get_local_size(0); step *= 2) {
        NEEDED;
        if (x % (2 * step) == 0) t[x] += t[x + step];
      }
      if (x == 0) out[get_group_id(0)] = t[0];)"},
    {"interleaved_tree", {1024}, {256}, 0, R"(
      local int t[256];
      t[x] = in[gx];
      WAIT;
      for (int step = 1; step < 256; step <<= 1) {
        int i = 2 * step * x;
        if (i < 256) t[i] += t[i + step];
        NEEDED;
      }
      if (x == 0) out[get_group_id(0)] = t[0];)"},
    {"hillis_steele", {1024}, {256}, 0, R"(
      local int t[256];
      t[x] = in[gx];
      WAIT;
      for (int reach = 1; reach < 256; reach *= 2) {
        int earlier = x >= reach ? t[x - reach] : 0;
        NEEDED;
        t[x] += earlier;
        WAIT;
      }
      out[gx] = t[x];)"},
    {"ping_pong_scan", {1024}, {128}, 0, R"(
      local int t[256];
      int to = 0;
      t[x] = in[gx];
      WAIT;
      for (int reach = 1; reach < 128; reach *= 2) {
        to = 1 - to;
        int from = 1 - to;
        if (x >= reach) t[to * 128 + x] = t[from * 128 + x] + t[from * 128 + x - reach];
        else t[to * 128 + x] = t[from * 128 + x];
        NEEDED;
      }
      out[gx] = t[to * 128 + x];)"},
    {"blelloch", {512}, {128}, 256, R"(
      local int t[256];
      int step = 1;
      t[2 * x] = in[2 * gx];
      t[2 * x + 1] = in[2 * gx + 1];
      for (int d = n >> 1; d > 0; d >>= 1) {
        WAIT;
        if (x < d) t[step * (2 * x + 2) - 1] += t[step * (2 * x + 1) - 1];
        step *= 2;
      }
      if (x == 0) t[n - 1] = 0;
      for (int d = 1; d < n; d *= 2) {
        step >>= 1;
        NEEDED;
        if (x < d) {
          int left = step * (2 * x + 1) - 1, right = step * (2 * x + 2) - 1, kept = t[left];
          t[left] = t[right];
          t[right] += kept;
        }
      }
      WAIT;
      out[2 * gx] = t[2 * x];
      out[2 * gx + 1] = t[2 * x + 1];)"},
    {"double_buffer", {1024}, {64}, 100, R"(
      local int t[2][64];
      int sum = 0;
      for (int i = 0; i < n; i++) {
        t[i & 1][x] = in[i * 64 + x];
        NEEDED;
        sum += t[i & 1][63 - x];
      }
      out[gx] = sum;)"},
    {"prefetch", {1024}, {64}, 100, R"(
      local int t[2][64];
      int sum = 0;
      t[0][x] = in[x];
      for (int i = 0; i < n; i++) {
        NEEDED;
        if (i + 1 < n) t[(i + 1) % 2][x] = in[(i + 1) * 64 + x];
        for (int k = 0; k < 64; k++) sum += t[i % 2][k];
      }
      out[gx] = sum;)"},
    {"leader", {1024}, {64}, 1, R"(
      local int common;
      if (x == 0) common = in[get_group_id(0)];
      if (n > 0) { NEEDED; }
      out[gx] = common;)"},
    {"histogram", {1024}, {64}, 60000, R"(
      local int bins[256];
      for (size_t b = x; b < 256; b += get_local_size(0)) bins[b] = 0;
      WAIT;
      for (size_t i = gx; i < n; i += get_global_size(0)) atomic_inc(&bins[in[i]]);
      if (x == 1) atomic_inc(&bins[0]);
      NEEDED;
      for (size_t b = x; b < 256; b += get_local_size(0)) atomic_add(&out[b], bins[b]);)"},
    {"vectors", {1024}, {64}, 0, R"(
      local int t[256];
      for (int k = 0; k < 4; k++) t[k * 64 + x] = in[k + gx];
      NEEDED;
      vstore4(vload4(x, t), gx, out);)"},
    {"global_exchange", {1024}, {64}, 0, R"(
      out[gx] = in[gx];
      NEEDED;
      int other = out[gx - x + 63 - x];
      WAIT;
      out[gx] = other;)"},
}; }
// clang-format on

std::shared_ptr<const ProgramInfo> sharing_kernel(const std::string& body, const std::string& needed = "") {
  return analyse(fmt::format(R"(
    #define WAIT barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
    #define NEEDED {}
    void wait_locally() {{ barrier(CLK_LOCAL_MEM_FENCE); }}
    kernel void k(global int* out, global const int* in, int n) {{
      int x = get_local_id(0), y = get_local_id(1), gx = get_global_id(0), gy = get_global_id(1);
      {}
    }})",
                             needed, body),
                 "-cl-std=CL2.0");
}

TestLaunch sharing_launch(const TestLaunch::Sizes& global, const TestLaunch::Sizes& local, int n) {
  return TestLaunch(global, local).ints(1 << 16).ints(1 << 16).value(n);
}

bool is_settled(const OpenObjects& open) { return !open.all && open.listed.empty(); }

/// Gives "race", "open", "unwritten" if only that is open, or "proven".
std::string sharing_outcome(const Verdict& verdict) {
  if (!verdict.races.empty()) return "race";
  if (!is_settled(verdict.contested)) return "open";
  return is_settled(verdict.read_before_written) ? "proven" : "unwritten";
}

std::string sharing_of(const std::string& body, const TestLaunch::Sizes& local = {16}, int n = 4) {
  return sharing_outcome(sharing_launch({64}, local, n).prove(sharing_kernel(body)));
}

class CommonShape : public testing::TestWithParam<Shape> {};

TEST_P(CommonShape, IsProven) {
  const Shape& shape = GetParam();
  const Verdict verdict = sharing_launch(shape.global, shape.local, shape.n).prove(sharing_kernel(shape.body, "WAIT"));
  EXPECT_EQ(sharing_outcome(verdict), "proven");
  EXPECT_TRUE(verdict.converges && verdict.inner_indices_fit);
  EXPECT_LT(verdict.steps, Prover::Options().steps / 2);
}

TEST_P(CommonShape, HasAWitnessWithoutItsBarrier) {
  const Shape& shape = GetParam();
  TestLaunch launch = sharing_launch(shape.global, shape.local, shape.n);
  launch.options = {.finds_races = true};
  EXPECT_EQ(sharing_outcome(launch.prove(sharing_kernel(shape.body))), "race");
}

INSTANTIATE_TEST_SUITE_P(Sharing, CommonShape, testing::ValuesIn(common_shapes()),
                         [](const auto& shape) { return shape.param.name; });

TEST(Sharing, OwnershipAloneNeedsAPlaceForEachWorkItem) {
  const auto is_owned = [](const std::string& body) {
    TestLaunch launch = sharing_launch({64}, {16}, 100);
    launch.options = {.find_exclusive = true};
    return is_settled(launch.prove(sharing_kernel(body)).contested);
  };
  EXPECT_TRUE(is_owned("out[2 * gx] += out[2 * gx + 1];"));
  EXPECT_TRUE(is_owned("for (; gx < 10 * n; gx += get_global_size(0)) out[gx]++;"));
  EXPECT_TRUE(is_owned("local int t[16]; t[x] = 0;"));
  EXPECT_FALSE(is_owned("out[gx] += out[gx + 1];"));
  EXPECT_FALSE(is_owned("out[x] = 0;"));
}

TEST(Sharing, AWitnessNamesBothSides) {
  const Verdict verdict = sharing_launch({64}, {16}, 0)
                              .prove(sharing_kernel("if (gx == 3) out[7] = 1; if (gx == 40) out[0] = out[7] + 1;"));
  ASSERT_EQ(verdict.races.size(), 1U);
  const Race& race = verdict.races[0];
  EXPECT_EQ(race.offset, 28);
  EXPECT_EQ(race.work_items[0][0], 3U);
  EXPECT_EQ(race.work_items[1][0], 40U);
  EXPECT_EQ(race.same_group, false);
}

TEST(Sharing, ABarrierOrdersOnlyItsMemoryAndItsGroup) {
  EXPECT_EQ(sharing_of("local int t[16]; t[x] = 1; wait_locally(); out[gx] = t[15 - x];"), "proven");
  EXPECT_EQ(sharing_of("local int t[16]; t[x] = 1; barrier(CLK_GLOBAL_MEM_FENCE); out[gx] = t[15 - x];"), "race");
  EXPECT_EQ(sharing_of("out[gx] = 1; wait_locally(); out[64 + gx] = out[gx ^ 1];"), "race");
  EXPECT_EQ(sharing_of("out[gx] = 1; WAIT; out[64 + gx] = out[gx ^ 1];"), "proven");
  EXPECT_EQ(sharing_of("out[gx] = 1; WAIT; out[64 + gx] = out[gx ^ 16];"), "race");
  EXPECT_EQ(sharing_of("out[gx] = 1; WAIT; out[64 + gx] = out[gx ^ 1];", {}), "open");
}

TEST(Sharing, ABarrierCountsOnlyIfItIsPassed) {
  const std::string loop = "local int t[16]; t[x] = 1; for (int i = 0; i < n; i++) WAIT; out[gx] = t[15 - x];";
  EXPECT_EQ(sharing_of(loop, {16}, 1), "proven");
  EXPECT_EQ(sharing_of(loop, {16}, 0), "race");
  EXPECT_EQ(sharing_of("local int t[16]; t[x] = 1; if (in[0]) WAIT; out[gx] = t[15 - x];"), "open");
  EXPECT_EQ(sharing_of("local int t[16]; t[x] = 1; for (int i = 0; i < n; i++) if (i == 2) WAIT; out[gx] = t[15 - x];"),
            "open");
  EXPECT_EQ(sharing_of("local int t[16]; t[x] = 1; if (x < 8) WAIT; out[gx] = t[15 - x];"), "open");
}

TEST(Sharing, TwoStoresRaceOnlyIfTheirValuesDiffer) {
  EXPECT_EQ(sharing_of("out[0] = gx;"), "race");
  EXPECT_EQ(sharing_of("out[0] = gx;", {}), "race");
  EXPECT_EQ(sharing_of("out[0] = 1;"), "open");
  EXPECT_EQ(sharing_of("out[gx / 2] = gx / 2;"), "open");
  EXPECT_EQ(sharing_of("out[0] = in[gx];"), "open");
}

TEST(Sharing, OtherWaysToSynchronizeGetNoError) {
  EXPECT_EQ(sharing_of("while (atomic_cmpxchg(out, 0, 1)); out[1]++; atomic_xchg(out, 0);"), "open");
  EXPECT_EQ(sharing_of("if (out[0] < gx) atomic_max(out, gx);"), "open");
  EXPECT_EQ(sharing_of("volatile local int t[32]; t[x] = 1; t[x] += t[x + 1];"), "open");
  EXPECT_EQ(sharing_of("local int t[16]; t[x] = 1; work_group_any(x); out[gx] = t[15 - x];"), "open");
  EXPECT_EQ(sharing_of("if (gx == 0) out[0] = 0; atomic_inc(out);"), "race");
}

TEST(Sharing, AtomicsMustTakeInEachOther) {
  const std::string add = "atomic_fetch_add_explicit((global atomic_int*)out, 1, memory_order_relaxed, memory_scope_";
  EXPECT_EQ(sharing_of(add + "device);"), "proven");
  EXPECT_EQ(sharing_of(add + "work_group);"), "open");
}

TEST(Sharing, EveryByteThatIsReadMustHaveBeenWritten) {
  EXPECT_EQ(sharing_of("local int t[17]; t[x] = 1; WAIT; out[gx] = t[x + 1];"), "unwritten");
  EXPECT_EQ(sharing_of("local int t[16]; if (gx < 63) t[x] = 1; WAIT; out[gx] = t[15 - x];"), "unwritten");
  EXPECT_EQ(sharing_of("local int t[16]; if (in[gx]) t[x] = 1; WAIT; out[gx] = t[15 - x];"), "unwritten");
  EXPECT_EQ(sharing_of("local int t[16]; *(local short*)&t[x] = 1; out[gx] = t[x];"), "unwritten");
  EXPECT_EQ(sharing_of("local int t[16]; out[gx] = t[x]; t[x] = 1;"), "unwritten");
  EXPECT_EQ(sharing_of("local int t[16]; if (in[gx]) { t[x] = 1; out[gx] = t[x]; }"), "proven");
}

TEST(Sharing, AnInnerIndexFitsOnlyIfItAlwaysDoes) {
  const auto program = sharing_kernel("local int t[4][8]; t[1][n] = 0;");
  EXPECT_TRUE(sharing_launch({1}, {1}, 7).prove(program).inner_indices_fit);
  EXPECT_FALSE(sharing_launch({1}, {1}, 8).prove(program).inner_indices_fit);
}

TEST(Sharing, ArithmeticIsProvenOnlyWhereItCannotGoWrong) {
  const auto tiles = sharing_kernel("for (int t = 0; t < (n + 15) / 16; t++) if (t * 16 + x < 64) out[gx] = gx % n;");
  const auto with = [&](int n) { return sharing_launch({64}, {16}, n).prove(tiles); };
  EXPECT_TRUE(with(INT32_MAX - 15).arithmetic_fits && with(0).divisors_are_nonzero);
  EXPECT_FALSE(with(INT32_MAX - 14).arithmetic_fits);

  const auto verdict_on = [](const std::string& body) {
    return sharing_launch({64}, {16}, 3).prove(sharing_kernel(body));
  };
  EXPECT_FALSE(verdict_on("out[gx] = in[gx] + 1;").arithmetic_fits);
  EXPECT_FALSE(verdict_on("int s = gx; for (int i = 0; i < n; i++) s += 1 << 30; out[gx] = s;").arithmetic_fits);
  EXPECT_FALSE(verdict_on("out[gx] = 1 / in[gx];").divisors_are_nonzero);
  EXPECT_FALSE(verdict_on("if (gx >= n) out[gx] /= gx - n;").divisors_are_nonzero);
  EXPECT_TRUE(verdict_on("if (gx > n) out[gx] /= gx - n;").divisors_are_nonzero);
  EXPECT_FALSE(verdict_on("out[gx] = ((int2)(1) / (int2)(1, x)).y;").divisors_are_nonzero);
}

}  // namespace
}  // namespace clvet::proof
