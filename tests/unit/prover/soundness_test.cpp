// Nothing may be proven by behaviour that the language leaves undefined or unspecified, or by code that is not
// modelled.
#include <gtest/gtest.h>

#include "tests/unit/prover/test_launch.hpp"

namespace clvet::proof {
namespace {

struct Snippet {
  const char* name;
  const char* outcome;  // for 100 elements of `a`, 128 of `data`, 128 work-items in groups of 32, and n = 100
  const char* body;
};

constexpr const char* kHelpers = R"(
typedef struct { int v[2]; } Pair;
typedef struct { int at, other; } Cursor;
Pair pair(int x) { Pair p = {{x, -x}}; return p; }
int pop(int* cursor) { return --*cursor; }
int smaller(int x, int y) { int result = x; if (x < y) { int copy = result; return copy; } return y; }
int undefined(int x);
void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
kernel void k(global int* a, const global int* data, int n) {
  int i = get_global_id(0), lane = get_local_id(0), group = get_group_id(0);
)";

const Snippet kSnippets[] = {
    // These rest on signed arithmetic that wraps, and each is followed by a form that does not.
    {"WrapTest", "unknown", "int x = data[0], y = data[1]; if (x >= 0 && y >= 0 && x + y >= x && x + y < n) a[x] = 0;"},
    {"DifferenceTest", "proven", "int x = data[0], y = data[1]; if (x >= 0 && y >= 0 && y < n - x) a[x] = 0;"},
    {"GuardedSum", "unknown", "int j = data[i] + 1; if (j >= 0 && j < n) a[j] = 0;"},
    {"GuardedUnsignedSum", "proven", "uint j = data[i] + 1u; if (j < n) a[j] = 0;"},
    {"ClampedSum", "unknown", "a[clamp(data[i] + 1, 0, n - 1)] = 0;"},
    {"SumGuardedLater", "proven", "int x = data[i], j = x + 1; if (x >= 0 && x < 1000 && j < n) a[j] = 0;"},
    {"WrappedProduct", "unknown", "if (i * 0x1000000 >= 0x64000000 || i * 0x2000000 < 0) return; a[i + 36] = 0;"},
    {"WrappedMad24", "unknown", "int j = mad24(data[0] & 255, 4, data[1]); if (j >= 0 && j < n) a[j] = 0;"},
    {"DoublingUntilNegative", "unknown", "int k = 0; for (int s = 1; s > 0; s *= 2) a[k++] = 0;"},
    {"ShiftingUntilNegative", "proven", "int k = 0; for (int s = 1; s > 0; s <<= 1) a[k++] = 0;"},
    {"Accumulator", "unknown", "int s = 0; for (int j = 0; j < n; j++) s += data[j]; if (s >= 0 && s < n) a[s] = 0;"},
    {"UnsignedAccumulator", "proven", "uint s = 0; for (int j = 0; j < n; j++) s += data[j]; if (s < n) a[s] = 0;"},
    {"RingBuffer", "proven",
     "int at = i; for (int j = 0; j < n; j++) { if (at >= 0 && at < n) a[at] = 0; at = at + 1 >= n ? 0 : at + 1; }"},
    {"BranchOnOverflow", "proven", "int j = 1; if (data[i] * 3 > 7) j = 99; a[j] = 0;"},

    {"PlaceAndValueUnordered", "unknown", "int at = 100; a[at] = pop(&at);"},
    {"OperandsUnordered", "unknown", "int at = 100; int j = pop(&at) * 0 + at; a[j] = 0;"},
    {"ArgumentsUnordered", "unknown", "int at = 100; a[max(pop(&at), at)] = 0;"},
    {"InitializersUnordered", "unknown", "int at = 100; int2 v = (int2)(pop(&at), at); a[v.y] = 0;"},
    {"OrderedByAStatement", "proven", "int at = 100; int v = pop(&at); a[at] = v;"},
    {"OrderedByAComma", "proven", "int at = 100; a[(pop(&at), at)] = 0;"},
    {"OtherMemberChanges", "proven", "Cursor c = {99, 5}; a[c.at] = pop(&c.other);"},
    {"CalleesOwnVariables", "proven", "a[smaller(i, 49) + smaller(lane, 50)] = 0;"},
    {"OnlyTheUnorderedIsLost", "proven", "int seed = 9; a[lane] = pop(&seed) + pop(&seed);"},

    {"UnsetOnOnePath", "unknown", "int j; if (data[i]) j = 1; if (j >= 0 && j < n) a[j] = 0;"},
    {"UnsetCopy", "unknown", "int j; uint k = j; if (k < n) a[k] = 0;"},
    {"SetWhereItIsUsed", "proven", "int j; if (i < n) j = i; if (i < n) a[j] = 0;"},
    {"Assumption", "unknown", "__builtin_assume(i < n); if (i < n) a[i] = 0;"},
    {"Unreachable", "unknown", "if (i >= n) __builtin_unreachable(); if (i < n) a[i] = 0;"},

    {"RoundedTwoWays", "unknown",
     "float x = clamp(as_float(data[i]), 0.0f, 99.0f); if ((int)x < 99) a[convert_int_rte(x) + 1] = 0;"},
    {"RoundedUpAfterATest", "proven",
     "float x = clamp(as_float(data[i]), 0.0f, 200.0f); if (convert_int_rtn(x) < 99) a[convert_int_rtp(x)] = 0;"},
    {"TruncatedUpwards", "unknown",
     "float x = clamp(as_float(data[i]), -9.0f, 0.0f); if ((int)x >= -1) a[convert_int_rtn(x) + 1] = 0;"},
    {"IntegerRoundedTwoWays", "unknown", "int x = data[i]; if (convert_float_rtn(x) < convert_float_rtp(x)) a[n] = 0;"},

    {"ConvertVector", "bad", "__builtin_convertvector(((global int4*)a)[lane], float4);"},
    {"ShuffleVector", "bad", "__builtin_shufflevector(((global int4*)a)[lane], (int4)0, 0, 1);"},
    {"ShortenedConditional", "bad", "int x = a[i] ?: 1;"},
    {"Generic", "bad", "_Generic(i, int: a[i], default: a[0]) = 0;"},
    {"ChooseExpr", "proven", "__builtin_choose_expr(0, a[i], a[0]) = 0;"},
    {"StatementExpression", "bad", "int x = ({ int j = i; a[j]; });"},
    {"Unevaluated", "proven", "a[0] = sizeof(a[i]) + __builtin_constant_p(a[i]);"},
    {"CompoundLiteral", "bad", "a[0] = (int[]){1, 2, 3}[lane];"},
    {"MemberOfResult", "bad", "a[0] = pair(i).v[lane];"},
    {"MemberOfResultMasked", "proven", "a[0] = pair(i).v[lane & 1];"},
    {"Memcpy", "unknown", "int x; __builtin_memcpy(&x, a + i, 4); a[0] = x;"},
    {"BitCast", "unknown", "a[0] = __builtin_bit_cast(float, a[i]);"},
    {"RealPart", "unknown", "a[0] = __real__ a[i];"},
    {"UndefinedFunction", "unknown", "a[0] = undefined(i);"},

    {"LongLongIndex", "unknown", "long long j = i; a[j] = *(a + j) + vload2(j, a).x; switch (j) { case 1: a[0] = 0; }"},
    {"LongLongValue", "proven", "a[lane] = (data[i] * 3ULL) >> 1LL;"},
    {"BitInt", "unknown", "unsigned _BitInt(9) j = i; j = j + 1; a[j] = 0;"},

    {"EarlyReturn", "diverges", "if (i >= n) return; wait(); a[i] = 0;"},
    {"BranchOnLane", "diverges", "if (lane == 3) barrier(0); a[0] = 0;"},
    {"UnevenLoop", "diverges", "for (int j = lane; j < n; j += 32) { a[j] = 0; wait(); }"},
    {"UnevenBreak", "diverges", "for (int j = 0; j < n; j++) { wait(); if (j > lane) break; } a[0] = 0;"},
    {"GuardedCopy", "diverges", "local int t[8]; if (i < n) async_work_group_copy(t, a, 8, 0);"},
    {"BranchOnOwnData", "unknown", "if (data[i]) wait(); a[0] = 0;"},
    {"ReturnThatNoneTakes", "proven", "if (i >= 2 * n) return; wait(); a[lane] = 0;"},
    {"ReturnOfWholeGroups", "proven", "if (i >= n - 4) return; wait(); a[i] = 0;"},
    {"ReturnAfterTheBarrier", "proven", "wait(); if (i >= n) return; a[i] = 0;"},
    {"EvenLoop", "proven", "for (int j = lane; j < n - 4; j += 32) { a[j] = 0; wait(); }"},
    {"EvenGridStride", "proven", "for (uint j = i; j < 320; j += get_global_size(0)) { a[lane] = 0; wait(); }"},
    {"LoopOnGroupsData", "proven", "for (int j = 0; j < data[group]; j++) { a[lane] = 0; wait(); }"},
    {"ReturnAndGroupsData", "proven", "if (i >= 96) return; if (as_float(data[group]) > 0.5f) wait(); a[i] = 0;"},
    {"ReusedCounter", "proven", "int j; for (j = lane; j < n; j += 32) a[j] = 0; for (j = 0; j < n; j++) wait();"},
};

class Soundness : public testing::TestWithParam<Snippet> {};

TEST_P(Soundness, GivesTheOutcome) {
  const auto program = analyse(std::string(kHelpers) + GetParam().body + "}");
  const Verdict verdict = TestLaunch({128}, {32}).ints(100).ints(128).value(100).prove(program);
  EXPECT_EQ(verdict.divergence ? "diverges" : outcome(verdict), GetParam().outcome)
      << program->kernels[0].summary.failure;
  if (verdict.divergence) {
    EXPECT_EQ(verdict.unproven_sites, program->kernels[0].sites);
  }
}

INSTANTIATE_TEST_SUITE_P(Snippets, Soundness, testing::ValuesIn(kSnippets),
                         [](const auto& info) { return info.param.name; });

TEST(Barriers, AnOpenGroupSizeHasNoWitness) {
  const auto program =
      analyse("kernel void k(global int* a, uint n) { if (get_global_id(0) >= n) return; barrier(0); a[0] = 0; }");
  EXPECT_EQ(outcome(TestLaunch({128}).ints(1).value(128).prove(program)), "proven");
  const Verdict uneven = TestLaunch({128}).ints(1).value(100).prove(program);
  EXPECT_EQ(outcome(uneven), "unknown");
  EXPECT_FALSE(uneven.divergence);
}

/// Links the units with a kernel that stores at `slot(7u)`, and gives the outcome for a buffer of eight elements.
std::string outcome_when_linked(const std::string& declarations, const std::vector<std::string>& others) {
  std::vector<std::string> units{declarations + " kernel void k(global int* a) { a[slot(7u)] = 0; }"};
  units.insert(units.end(), others.begin(), others.end());
  return outcome(TestLaunch({1}).ints(8).prove(analyse_units(units)));
}

TEST(Linking, OverloadsAreToldApartByType) {
  const std::string declared = "__attribute__((overloadable)) int slot(int), slot(uint);";
  const auto defining = [](const std::string& type, const std::string& result) {
    return "__attribute__((overloadable)) int slot(" + type + " i) { return " + result + "; }";
  };
  EXPECT_EQ(outcome_when_linked(declared, {defining("int", "i") + defining("uint", "i + 1")}), "bad");
  EXPECT_EQ(outcome_when_linked(declared, {defining("int", "i + 1"), defining("uint", "i")}), "proven");
}

TEST(Linking, TheStrongestDefinitionWins) {
  const std::string fits = "int slot(uint i) { return i; }";
  const std::string overruns = "int slot(uint i) { return i + 1; }";
  const std::string weak = "__attribute__((weak)) ";
  EXPECT_EQ(outcome_when_linked(weak + fits, {overruns}), "bad");
  EXPECT_EQ(outcome_when_linked("int slot(uint);", {weak + overruns, fits}), "proven");
  EXPECT_EQ(outcome_when_linked("static " + fits, {overruns}), "proven");
  EXPECT_EQ(outcome_when_linked("int slot(uint);", {"static " + fits, overruns}), "bad");
  EXPECT_EQ(outcome_when_linked(weak + "constant int k0 = 0;\n#define slot(i) i + k0\n", {"constant int k0 = 1;"}),
            "bad");
}

TEST(Linking, AChoiceOfDefinitionsProvesNothing) {
  const std::string fits = "int slot(uint i) { return i; }";
  const std::string overruns = "int slot(uint i) { return i + 1; }";
  const std::string weak = "__attribute__((weak)) ";
  EXPECT_EQ(outcome_when_linked(weak + fits, {weak + overruns}), "unknown");
  EXPECT_EQ(outcome_when_linked(weak + fits, {weak + fits}), "proven");
  EXPECT_EQ(outcome_when_linked("inline " + fits, {overruns}), "unknown");
  EXPECT_EQ(outcome_when_linked("inline " + fits, {"extern inline " + fits}), "proven");
}

TEST(Linking, AUsersFunctionIsNoBuiltin) {
  const std::string declared = "__attribute__((overloadable)) uint min(uint, int2);\n#define slot(i) min(i, (int2)0)\n";
  EXPECT_EQ(outcome_when_linked(declared, {}), "unknown");
  EXPECT_EQ(outcome_when_linked(declared, {"__attribute__((overloadable)) uint min(uint i, int2 j) { return 8; }"}),
            "bad");
}

}  // namespace
}  // namespace clvet::proof
