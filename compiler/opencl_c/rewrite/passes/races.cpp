// Stamps the shadow of shared memory at each access, and advances the clock at each barrier. races.cl finds the
// conflicts.
#include "common/kernel/twin_abi.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/analysis/dependence.hpp"
#include "compiler/opencl_c/rewrite/analysis/retry_loops.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

constexpr const char* kRaceCheckName = "the sharing of memory";

// Clang's values of the two flags are those of twin_abi::Fence.
uint32_t fences_of(const clang::CallExpr& barrier) {
  const auto flags = barrier.getArg(0)->getIntegerConstantExpr(barrier.getDirectCallee()->getASTContext());
  return flags ? flags->getZExtValue() : twin_abi::kLocalFence | twin_abi::kGlobalFence;
}

class RaceDetector : public Pass {
 public:
  explicit RaceDetector(const PassContext& context)
      : Pass(context), expected_value_reads_(find_expected_value_reads(plan_.catalog, plan_.functions)) {
    plan_.source.tracks_races = true;
    plan_.require_shadows();
    plan_.library.require("races");
  }

  bool observes(uint32_t site) const override { return plan_.is_in_shared_memory(site); }

  Code on_read(const MemoryAccess& access, const AccessedRange& range) override {
    const AccessSite& site = plan_.site(access.site);
    // An atomic that also writes is stamped as a write.
    if (site.atomic && site.writes) return "";
    const bool is_atomic = site.atomic || expected_value_reads_.contains(access.site);
    return check_race(access, range, is_atomic ? "__CLV_ATOMIC" : "__CLV_READ", "0");
  }

  Code on_write(const MemoryAccess& access, const AccessedRange& range, const AccessedValue& value) override {
    if (plan_.site(access.site).atomic) return check_race(access, range, "__CLV_WRITE | __CLV_ATOMIC", "0");
    // Without a value, no two work-items are taken to store the same one.
    const Code hash = value.variable.empty()
                          ? "(uint)__clv->item"
                          : call_to("__clv_hash", {"(__private uchar*)&" + value.variable, value.size});
    return check_race(access, range, "__CLV_WRITE", hash);
  }

  Code after_barrier(const clang::CallExpr& barrier) override {
    return fill_in(
        ", __clv_advance_clock(__clv, $slot, "
        "(($flags) & CLK_LOCAL_MEM_FENCE) != 0, (($flags) & CLK_GLOBAL_MEM_FENCE) != 0)",
        {{"flags", rewriter_.render(barrier.getArg(0))}, {"slot", plan_.slot_of(barrier, rewriter_.context())}});
  }

  // The host needs these facts to tell a lock from a race, and to blame a barrier with the wrong fence.
  void finish() override {
    const Dependence on_atomics(Dependence::On::atomic_result, plan_.catalog, plan_.functions);
    for (TwinSlot& slot : plan_.source.slots) {
      slot.depends_on_atomic =
          slot.site != TwinSlot::kNoSite && on_atomics.controls(plan_.catalog.site(slot.site).expression);
    }
    for (const clang::CallExpr* call : plan_.calls()) {
      if (is_barrier(*call)) plan_.source.barrier_fences |= fences_of(*call);
    }
  }

 private:
  static Code check_race(const MemoryAccess& access, const AccessedRange& range, const char* how, const Code& hash) {
    return call_statement("__clv_check_race",
                          {"__clv", access.slot, access.object, range.address, range.width, how, hash});
  }

  const llvm::DenseSet<uint32_t> expected_value_reads_;
};

}  // namespace

std::unique_ptr<Pass> make_races_pass(const PassContext& context) {
  TwinPlan& plan = context.plan;
  if (!plan.request.deep.races) return nullptr;
  const auto is_sub_group_barrier = [](const clang::CallExpr* call) {
    return callee_name(*call).ends_with("sub_group_barrier");
  };
  if (llvm::any_of(plan.calls(), is_sub_group_barrier)) {
    plan.skip_check(kRaceCheckName, "it has sub-group barriers");
    return nullptr;
  }
  if (plan.info.sites.size() > twin_abi::kMaxRaceSlots / 2) {
    plan.skip_check(kRaceCheckName, "it has more accesses than the shadows can number");
    return nullptr;
  }
  return std::make_unique<RaceDetector>(context);
}

}  // namespace clvet::compiler
