// A damaged module is refused with a reason, or read as what it now is. CLVET_TEST_KERNELS sets how many are tried.
#include <algorithm>
#include <cstring>
#include <random>

#include "tests/unit/prover/spirv_module.hpp"

namespace clvet::proof {
namespace {

constexpr const char* kSource = R"(
  typedef struct { __global int* data; int count; } View;
  int* pick(int* a, int* b, int i) { return i % 2 ? a : b; }
  __kernel void k(__global int* out, View view, __local int* tile) {
    int own[4] = {1, 2, 3, 4};
    for (int i = get_global_id(0); i < view.count; i += 8) tile[i] = *pick(own + i, view.data + i, out[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(out, vload4(out[1], tile).x);
  })";

class DamagedModule : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_spirv_tools()) GTEST_SKIP() << "Clang's command or llvm-spirv is not installed";
    module_ = compile_to_spirv(kSource, "-O0 -g").value_or("");
    ASSERT_EQ(read_module(module_).program.kernels.size(), 1U);
  }

  std::string module_;
};

TEST_F(DamagedModule, OneThatIsCutShortHasNoKernel) {
  for (size_t size = 1; size < module_.size(); size += 7) {
    const HelperResponse response = read_module(module_.substr(0, size));
    EXPECT_TRUE(response.program.kernels.empty()) << size;
  }
}

TEST_F(DamagedModule, TheOtherByteOrderIsNamed) {
  for (auto word = module_.begin(); word != module_.end(); word += 4) std::reverse(word, word + 4);
  EXPECT_EQ(read_module(module_).failure, "its SPIR-V has the other byte order");
}

TEST_F(DamagedModule, AnArrayOfItselfHasNoLayout) {
  constexpr uint32_t kTypeArray = 4 << 16 | 28;  // Its words are this one, the result, the element and the length.
  const size_t at = module_.find(std::string_view(reinterpret_cast<const char*>(&kTypeArray), 4));
  ASSERT_NE(at, std::string::npos);
  module_.replace(at + 8, 4, module_.substr(at + 4, 4));
  const HelperResponse response = read_module(module_);
  EXPECT_TRUE(std::ranges::none_of(response.program.variables,
                                   [](const Variable& each) { return each.name == "own" && each.size != 0; }));
}

TEST_F(DamagedModule, ACallOfNoFunctionIsNamed) {
  constexpr uint32_t kCallOfPick = 7 << 16 | 57;  // The type, the result, the callee and three arguments follow.
  const size_t at = module_.find(std::string_view(reinterpret_cast<const char*>(&kCallOfPick), 4));
  ASSERT_NE(at, std::string::npos);
  module_.replace(at + 12, 4, module_.substr(at + 4, 4));
  EXPECT_TRUE(read_module(module_).failure.ends_with("calls no function"));
}

TEST_F(DamagedModule, EachRefusalHasAReason) {
  const char* wanted = std::getenv("CLVET_TEST_KERNELS");
  for (uint32_t seed = 0; seed < (wanted != nullptr ? std::stoul(wanted) : 1000); ++seed) {
    std::mt19937 random(seed);
    std::string changed = module_;
    for (uint32_t count = 1 + seed % 3; count > 0; --count) changed[random() % (changed.size() / 4) * 4] = random();
    HelperResponse response = read_module(changed);
    if (!response.program.kernels.empty()) {
      const KernelInfo& kernel = response.program.kernels.front();
      response = read_module(changed, TwinRequest{.kernel = kernel.name, .checked_sites = kernel.sites});
    }
    EXPECT_EQ(response.failure.empty(), response.outcome == HelperResponse::Outcome::done) << seed;
  }
}

}  // namespace
}  // namespace clvet::proof
