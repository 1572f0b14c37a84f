// Each kernel is proven with a buffer of exactly the size it needs, and has a witness with one element less.
#include <gtest/gtest.h>

#include "tests/unit/prover/test_launch.hpp"

namespace clvet::proof {
namespace {

struct Idiom {
  const char* name;
  uint64_t needs;  // elements of `a`, for 128 work-items in groups of 32 and n = 100
  const char* body;
  const char* if_too_small = "bad";
};

constexpr const char* kPrelude = R"(
typedef struct { int first; int4 rest; } Record;
typedef struct { global int* base; int pitch; } View;
constant int kSteps[] = {0, 3, 1, 2};
int mirror(int x, int n) { if (x < 0) return -x; if (x >= n) return 2 * n - 2 - x; return x; }
void put(View v, int x, int y) { v.base[y * v.pitch + x] = 0; }
void split(int i, int* low, int* high) { *low = i % 10; *high = i / 10; }
global int* row(global int* a, int y) { return a + 4 * y; }
kernel void k(global int* a, const global int* data, int n) {
  int i = get_global_id(0), lane = get_local_id(0);
)";

const Idiom kIdioms[] = {
    {"ElementZero", 1, "a[0] = i;"},
    {"Guard", 100, "if (i < n) a[i] = 0;"},
    {"EarlyReturn", 100, "if (i >= n) return; a[i] = 0;"},
    {"UnsignedNeighbour", 99, "uint x = i; if (x > 0 && x < n) a[x - 1] = 0;"},
    {"WrappedGuard", 100, "uint x = i - 5; if (x < n) a[x] = 0;"},
    {"Disjunction", 11, "if (i == 3 || i == 10) a[i] = 0;"},
    {"GuardedMultiple", 100, "if (i % 4 == 0 && i < n) a[i + 3] = 0;"},
    {"RowsAndColumns", 100, "if (i < n) a[i % 10 * 10 + i / 10] = 0;"},
    {"Clamp", 100, "a[clamp(i - 3, 0, n - 1)] = 0;"},
    {"Mirror", 100, "a[mirror(i - 3, n)] = 0;"},
    {"Butterfly", 128, "for (int s = 1; s < 128; s <<= 1) a[i ^ s] = 0;"},
    {"Mad24", 129, "a[mad24((int)get_group_id(0), 32, lane) + 1] = 0;"},
    {"GridStride", 1000, "for (size_t j = i; j < 10 * n; j += get_global_size(0)) a[j] = 0;"},
    {"CountDown", 128, "for (uint j = i; j > 0; j--) a[j] = 0;"},
    {"PostDecrement", 100, "uint j = n; while (j--) a[j] = 0;"},
    {"DoWhile", 100, "int j = 0; do { a[j] = 0; } while (++j < n);"},
    {"Break", 100, "for (int j = 0;; j++) { if (j >= n) break; a[j] = 0; }"},
    {"Continue", 99, "for (int j = 0; j < n; j++) { if (j & 1) continue; a[j] = 0; }"},
    {"Tail", 100, "int j = 0; for (; j + 8 <= n; j += 8) a[j + 7] = 0; for (; j < n; j++) a[j] = 0;"},
    {"Triangle", 10000, "for (int y = 0; y < n; y++) for (int x = 0; x <= y; x++) a[y * n + x] = 0;"},
    {"RunningIndex", 300, "int at = 0; for (int y = 0; y < n; y++) for (int x = 0; x < 3; x++) a[at++] = 0;"},
    {"PointerWalk", 100, "for (global int *p = a, *end = a + n; p != end; ++p) *p = 0;"},
    {"Halving", 32, "for (int s = get_local_size(0) / 2; s > 0; s /= 2) if (lane < s) a[lane + s] = 0;"},
    {"Scan", 64,
     "int step = 1; for (int d = 32; d > 0; d >>= 1) { if (lane < d) a[step * (2 * lane + 2) - 1] = 0; step *= 2; }"
     "for (int d = 1; d < 64; d *= 2) { step >>= 1; if (lane < d) a[step * (2 * lane + 2) - 1] = 0; }"},
    {"Toggle", 64, "for (int j = 0, side = 0; j < n; j++) { a[side * 32 + lane] = 0; side = 1 - side; }"},
    {"Switch", 8, "switch (lane) { case 0: case 1: a[1] = 0; break; case 7: a[lane] = 0; default: a[0] = 0; }"},
    {"ForwardGoto", 100, "if (i >= n) goto done; a[i] = 0; done: a[0] = 0;"},
    {"Vectors", 131, "int2 at = (int2)(i, 1) + 3; a[at.yx.y] = 0;"},
    {"StructByValue", 228, "View v = {a, n}; put(v, i, 1);"},
    {"OutParameters", 22, "int low, high; split(i, &low, &high); a[low + 12] = a[high];"},
    {"ReturnedPointer", 510, "row(a, i)[1] = 0;"},
    {"ConstantTable", 131, "for (int j = 0; j < 4; j++) a[i + kSteps[j]] = 0;"},
    {"MemberLane", 1022, "((global Record*)a)[i].rest.y = 0;"},
    {"Vload3", 384, "vstore3(vload3(i, a), 0, a);"},
    {"VloadHalf", 256, "vload_half4(i, (global half*)a);"},
    {"Atomic", 4, "atomic_inc(&a[get_group_id(0)]);"},
    {"AsyncCopy", 128, "local int t[32]; event_t e = async_work_group_copy(t, a + 32 * get_group_id(0), 32, 0);"},
    {"StridedCopy", 94, "local int t[32]; event_t e = async_work_group_strided_copy(a, t, 32, 3, 0);"},
    {"WholeFloat", 255, "float x = i; a[(int)(2.0f * x)] = 0;"},
    {"GuardedData", 100, "int j = data[i]; if (j >= 0 && j < n) a[j] = 0;", "unknown"},
    {"ByteOfData", 256, "a[(uchar)data[i]] = 0;", "unknown"},
    {"ClampedFloat", 100, "a[(int)clamp(as_float(data[i]), 0.0f, 99.0f)] = 0;", "unknown"},
    {"RowsInStep", 300,
     "int y = 4 * i, at = 3 * y; for (int j = 0; j < 4; j++) if (y < n) { a[at + 2] = 0; y++; at += 3; }", "unknown"},
    {"RepeatedMirror", 100, "int x = i - 3; do { x = x < 0 ? -x : 2 * n - 2 - x; } while (x < 0 || x >= n); a[x] = 0;",
     "unknown"},
    {"Compaction", 100, "int kept = 0; for (int j = 0; j < n; j++) if (data[j]) a[kept++] = 0;", "unknown"},
};

class Bounds : public testing::TestWithParam<Idiom> {};

TEST_P(Bounds, AreExact) {
  const Idiom& idiom = GetParam();
  const auto program = analyse(std::string(kPrelude) + idiom.body + "}");
  const auto with = [&](uint64_t elements) {
    return outcome(TestLaunch({128}, {32}).ints(elements).ints(128).value(100).prove(program));
  };
  EXPECT_EQ(with(idiom.needs), "proven") << program->kernels[0].summary.failure;
  EXPECT_EQ(with(idiom.needs - 1), idiom.if_too_small);
}

INSTANTIATE_TEST_SUITE_P(Idioms, Bounds, testing::ValuesIn(kIdioms), [](const auto& info) { return info.param.name; });

TEST(Launches, StencilIsProvenAtAnySize) {
  const auto program = analyse(R"(kernel void k(global float* in, uint side) {
    uint x = get_global_id(0), y = get_global_id(1), at = y * side + x;
    if (x >= side || y >= side) return;
    if (x > 0) in[at - 1] = 0;
    if (x + 1 < side) in[at + 1] = 0;
    if (y > 0) in[at - side] = 0;
    if (y + 1 < side) in[at + side] = 0; })");
  EXPECT_EQ(outcome(TestLaunch({8192, 8192}, {16, 16}).ints(8190 * 8190).value(8190).prove(program)), "proven");
  EXPECT_EQ(outcome(TestLaunch({8192, 8192}).ints(8190 * 8190 - 1).value(8190).prove(program)), "bad");
}

TEST(Launches, TiledProductIsProven) {
  const auto program = analyse(R"(kernel void k(global float* a, uint n) {
    local float tile[16][16];
    uint x = get_local_id(0), y = get_local_id(1);
    for (uint t = 0; t < n; t += 16) {
      tile[y][x] = a[get_global_id(1) * n + t + x] + a[(t + y) * n + get_global_id(0)];
      for (uint j = 0; j < 16; j++) a[0] += tile[y][j] * tile[j][x];
    } })");
  EXPECT_EQ(outcome(TestLaunch({512, 512}, {16, 16}).ints(512 * 512).value(512).prove(program)), "proven");
  const Verdict wide = TestLaunch({512, 512}, {32, 16}).ints(1 << 20).value(512).prove(program);
  ASSERT_FALSE(wide.faults.empty());
  EXPECT_EQ(wide.faults[0].object.kind, ObjectRef::Kind::variable);
}

TEST(Launches, WitnessNamesTheWorkItemAndTheBytes) {
  const auto program = analyse("kernel void k(global int* p) { vload4(0, &p[3 * get_global_id(0)]); }");
  const Verdict verdict = TestLaunch({4096}).bytes(49152).prove(program);
  ASSERT_EQ(verdict.faults.size(), 1U);
  const Fault& fault = verdict.faults[0];
  EXPECT_EQ(fault.work_item[0], 4095U);
  EXPECT_EQ(fault.offset, 49140);
  EXPECT_EQ(fault.width, 16U);
  EXPECT_EQ(fault.count, 1U);
  EXPECT_EQ(fault.reach, 49156);
}

TEST(Launches, SizesAboveFourGigabytesWork) {
  constexpr uint64_t kItems = uint64_t{5} << 30;
  const auto program = analyse("kernel void k(global int* a) { a[get_global_id(0)] = 0; }");
  EXPECT_EQ(outcome(TestLaunch({kItems}).ints(kItems).prove(program)), "proven");
  EXPECT_EQ(TestLaunch({kItems}, {}, {1}).ints(kItems).prove(program).faults.at(0).work_item[0], kItems);
}

TEST(Launches, NarrowIndicesFailOnlyWhereTheyEnd) {
  constexpr uint64_t kItems = uint64_t{1} << 31;
  const auto program = analyse(R"(
    kernel void narrow(global char* a) { int i = get_global_id(0); a[i] = 0; }
    kernel void wrapping(global char* a) { uint i = get_global_id(0); a[i] = 0; }
    kernel void rows(global char* a, ulong width) { a[get_global_id(1) * width + get_global_id(0)] = 0; })");
  EXPECT_EQ(outcome(TestLaunch({kItems}).bytes(kItems).prove(program)), "proven");
  const Verdict narrow = TestLaunch({kItems + 1}).bytes(kItems + 1).prove(program);
  EXPECT_EQ(narrow.faults.at(0).offset, INT32_MIN);
  EXPECT_EQ(narrow.overflows.at(0).work_item[0], kItems);
  EXPECT_EQ(outcome(TestLaunch({4 * kItems}).bytes(2 * kItems).prove(program, 1)), "proven");

  constexpr uint64_t kSide = 1 << 20;
  const Verdict rows = TestLaunch({kSide, kSide}, {16, 16}).bytes(kSide * kSide).value(kSide).prove(program, 2);
  EXPECT_EQ(outcome(rows), "proven");
  EXPECT_EQ(rows.uses[0].written.bytes, (ByteRange{0, kSide * kSide}));
  EXPECT_EQ(rows.uses[0].written.certainty, Footprint::Certainty::all);
  const Fault last = TestLaunch({kSide, kSide}).bytes(kSide * kSide - 1).value(kSide).prove(program, 2).faults.at(0);
  EXPECT_EQ(last.work_item, (std::array<uint64_t, 3>{kSide - 1, kSide - 1, 0}));
}

TEST(Launches, AnOpenGroupSizeMustBeSafeForEveryChoice) {
  const auto program = analyse(R"(kernel void k(global int* a) {
    local int t[64];
    t[get_local_id(0)] = a[get_group_id(0) * get_local_size(0) + get_local_id(0)]; })");
  EXPECT_EQ(outcome(TestLaunch({60}).ints(60).prove(program)), "proven");
  EXPECT_EQ(outcome(TestLaunch({257}).ints(257).prove(program)), "proven");  // a prime above the limit
  EXPECT_EQ(outcome(TestLaunch({128}).ints(128).prove(program)), "unknown");
}

TEST(Launches, PointersIntoTheMiddleReachBackwards) {
  const auto program = analyse("kernel void k(global int* a) { a[-2] = 0; }");
  EXPECT_EQ(outcome(TestLaunch({1}).pointer({.before = 8, .size = 4}).prove(program)), "proven");
  EXPECT_EQ(outcome(TestLaunch({1}).pointer({.before = 4, .size = 4}).prove(program)), "bad");
  EXPECT_EQ(outcome(TestLaunch({1}).pointer({.extent_known = false}).prove(program)), "unknown");
}

TEST(Launches, ANullArgumentMayBeTestedButNotUsed) {
  const auto program = analyse("kernel void k(global int* a, global int* b) { if (a) a[0] = 0; *b = 0; }");
  EXPECT_EQ(outcome(TestLaunch({1}).bytes(0).ints(1).prove(program)), "proven");
  EXPECT_EQ(outcome(TestLaunch({1}).ints(1).bytes(0).prove(program)), "bad");
}

TEST(Launches, SwappedPointersMustFitBothBuffers) {
  const auto program = analyse(R"(kernel void k(global int* a, global int* b) {
    for (int j = 0; j < 5; j++) { a[7] = 0; global int* t = a; a = b; b = t; } })");
  EXPECT_EQ(outcome(TestLaunch({1}).ints(8).ints(8).prove(program)), "proven");
  EXPECT_NE(outcome(TestLaunch({1}).ints(8).ints(7).prove(program)), "proven");
}

TEST(Launches, AStoreThroughAPointerChangesTheVariable) {
  const auto program = analyse(R"(kernel void k(global int* a, const global int* data) {
    int x = 0, y = 0, *choices[2] = {&x, &y};
    *choices[data[0] & 1] = 9;
    a[x] = 0; })");
  const Verdict verdict = TestLaunch({1}).ints(1).ints(1).prove(program);
  EXPECT_EQ(program->sites[verdict.unproven_sites.back()].span.line, 4U);
}

TEST(Launches, EveryLanguageVersionIsProven) {
  for (const char* option : {"-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"}) {
    const auto program = analyse(R"(kernel void k(global int* a) { printf("%d", a[get_global_id(0)]); })", option);
    EXPECT_EQ(outcome(TestLaunch({8}).ints(8).prove(program)), "proven") << option;
  }
}

TEST(Launches, ABackwardGotoProvesNothing) {
  const auto program = analyse("kernel void k(global int* a) { int j = 0; again: a[j] = 0; if (++j < 9) goto again; }");
  const Verdict verdict = TestLaunch({1}).ints(4).prove(program);
  EXPECT_EQ(outcome(verdict), "unknown");
  EXPECT_EQ(verdict.uses[0].written.bytes, (ByteRange{0, 16}));
}

}  // namespace
}  // namespace clvet::proof
