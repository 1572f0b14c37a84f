#include "tests/unit/rewriter/twin.hpp"

namespace clvet::compiler {
namespace {

TEST(Bounds, LeavesProvenSitesAlone) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(global int* a) {
      a[0] = 1;
      a[1] = 2;
    })",
                                      1);
  EXPECT_EQ(twin.slots(), (Twin::Texts{"a[0]"}));
  EXPECT_EQ(twin.count("__clv_check("), 1U);
  EXPECT_EQ(twin.count("a [ 1 ] = 2"), 1U);
}

TEST(Bounds, ChecksAnUpdateOnce) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(global int* a) {
      a[0] += 2;
      a[1]++;
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{"a[0]", "a[1]"}));
  EXPECT_EQ(twin.count("__clv_check("), 2U);
}

TEST(Bounds, IgnoresWhatTouchesNoMemory) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(global int* a) {
      int x = sizeof a[9];
      global int* p = &a[x];
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{}));
  EXPECT_EQ(twin.count("__clv_check("), 0U);
}

TEST(Bounds, KeepsTheValidLanesOfAVector) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(global int* a, global int4* v) {
      v[0].xz = vload2(1, a);
      a[0] = 1;
    })");
  EXPECT_EQ(twin.count("__clv_load_part"), 1U);
  EXPECT_EQ(twin.count("__clv_store_part"), 2U);
}

TEST(Bounds, LoadsAStructureWithAConstantMember) {
  const Twin twin = Twin::with_bounds(R"(
    typedef struct { const int x; } S;
    kernel void k(global int* a, global S* s) {
      S copy = s[0];
    })");
  EXPECT_EQ(twin.slots(), (Twin::Texts{"s[0]"}));
}

TEST(Bounds, ShortensAnAsyncCopyOnBothSides) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(global int* a, local int* l) {
      async_work_group_copy(l, a, 8, 0);
    })");
  EXPECT_EQ(twin.count("__clv_check_copy("), 2U);
  EXPECT_EQ(twin.count("__clv_start_copy("), 0U);
}

TEST(Bounds, SaysThatAssemblyIsUnchecked) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(global int* a) {
      __asm__("" : : "r"(a));
    })");
  EXPECT_TRUE(twin.source().has_unchecked_accesses);
  EXPECT_EQ(twin.reasons(), Twin::Texts{"a twin cannot tell what memory it touches"});
}

TEST(ImageBounds, TrustsOnlyASamplerThatConfines) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t s) {
      write_imagef(out, (int2)(1), read_imagef(in, s, (float2)(1)));
    })");
  EXPECT_EQ(twin.count("__clv_check_texel("), 2U);
  EXPECT_EQ(twin.count("__clv_sampler_confines("), 1U);
}

TEST(LoopVersioning, HoistsTheCheckOfACountedElement) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(global int* a, int n) {
      int sum = 0;
      for (int i = 0; i < n; i++) sum += a[i];
    })");
  EXPECT_EQ(twin.count("__clv_allows_elements("), 1U);
  EXPECT_EQ(twin.count("__clv_allows("), 0U);
  EXPECT_EQ(twin.count("__clv_check("), 1U);
}

TEST(LoopVersioning, LeavesALoopThatWrites) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(global int* a, int n) {
      for (int i = 0; i < n; i++) a[i] = i;
    })");
  EXPECT_EQ(twin.count("goto"), 0U);
  EXPECT_EQ(twin.count("__clv_check("), 1U);
}

TEST(Provenance, FollowsPointersThroughCallsWithoutALookUp) {
  const Twin twin = Twin::with_bounds(R"(
    global int* pick(global int* x, global int* y, int c) { return c ? x : y; }
    kernel void k(global int* a, global int* b, int c) {
      global int* p = pick(a, b, c);
      *p = 1;
    })");
  EXPECT_FALSE(twin.source().looks_up_pointers);
  EXPECT_EQ(twin.count("__clv->returned"), 2U);
  EXPECT_EQ(twin.count("__clv_resolve("), 0U);
}

TEST(Provenance, LooksUpAPointerMadeFromAnInteger) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(ulong address) {
      *(global int*)address = 1;
    })");
  EXPECT_TRUE(twin.source().looks_up_pointers);
  EXPECT_EQ(twin.count("__clv_resolve("), 1U);
}

TEST(Provenance, GivesALocalArrayItsOwnObject) {
  const Twin twin = Twin::with_bounds(R"(
    kernel void k(int i) {
      local int tile[8];
      tile[i] = 1;
    })");
  EXPECT_EQ(twin.count("__clv_make(__clv_address(&tile), 32,"), 1U);
}

}  // namespace
}  // namespace clvet::compiler
