// Stamps the shadow of shared memory at each access, and advances the clock at each barrier. races.cl finds the
// conflicts.
#include "common/kernel/twin_abi.hpp"
#include "compiler/opencl_c/analysis/race_roles.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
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

/// Gives the flags of stamps.cl, each behind a `|`.
Code flags_of(const RaceRoles& roles) {
  Code flags;
  if (roles.acquired) flags += " | __CLV_ACQUIRED";
  if (roles.released) flags += " | __CLV_RELEASED";
  if (roles.signals) flags += " | __CLV_SIGNALS";
  if (roles.polls) flags += " | __CLV_POLLS";
  if (roles.guesses) flags += " | __CLV_GUESSES";
  if (roles.at_any_group_size) flags += " | __CLV_ANY_GROUP_SIZE";
  if (roles.at_any_group_size_if_first) flags += " | __CLV_ANY_GROUP_SIZE_IF_FIRST";
  return flags;
}

class RaceDetector : public Pass {
 public:
  explicit RaceDetector(const PassContext& context)
      : Pass(context), roles_(find_race_roles(plan_.catalog, plan_.functions)) {
    plan_.source.tracks_races = true;
    plan_.require_shadows();
    plan_.library.require("stamps");
    // The layer makes room for the third stamp under the same condition.
    if (llvm::any_of(plan_.info.sites, [&](uint32_t site) { return plan_.site(site).atomic; })) {
      plan_.library.require("atomic_stamps");
    }
    plan_.library.require("races");
  }

  Code at_kernel_entry() override {
    return fill_in("__clv->race_state = (__clv_given.words[$word] != 0) * __CLV_DRIVER_PICKS_GROUPS$spans$observed;\n",
                   {{"word", static_cast<uint32_t>(twin_abi::kDriverPicksGroups)},
                    {"spans", roles_.atomics_span_groups ? " | __CLV_ATOMICS_SPAN_GROUPS" : ""},
                    {"observed", roles_.observes_unseen ? " | __CLV_HAS_OBSERVED" : ""}});
  }

  bool observes(uint32_t site) const override { return plan_.is_in_shared_memory(site); }

  Code on_read(const MemoryAccess& access, const AccessedRange& range) override {
    const AccessSite& site = plan_.site(access.site);
    if (!site.atomic) return check_race(access, range, "__CLV_READ", "0");
    // An atomic that also writes is stamped as a write.
    return site.writes ? "" : check_race(access, range, atomic_flags(access), "0");
  }

  Code on_write(const MemoryAccess& access, const AccessedRange& range, const AccessedValue& value) override {
    if (plan_.site(access.site).atomic) return check_race(access, range, "__CLV_WRITE | " + atomic_flags(access), "0");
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

  void finish() override {
    define_roles_of_slots();
    // The host needs the fences to blame a barrier that has the wrong one.
    for (const clang::CallExpr* call : plan_.calls()) {
      if (is_barrier(*call)) plan_.source.barrier_fences |= fences_of(*call);
    }
  }

 private:
  Code check_race(const MemoryAccess& access, const AccessedRange& range, const Code& how, const Code& hash) const {
    const RaceRoles roles = roles_.by_site.lookup(access.site);
    const Code check = call_statement("__clv_check_race", {"__clv", access.slot, access.object, range.address,
                                                           range.width, how + flags_of(roles), hash});
    return roles.observes ? check + "__clv->race_state |= __CLV_HAS_OBSERVED; " : check;
  }

  static Code atomic_flags(const MemoryAccess& access) {
    const auto& call = llvm::cast<clang::CallExpr>(*access.expression);
    const clang::Expr* scope = scope_argument_of(call);
    if (scope && is_narrow_scope(*scope)) return "__CLV_ATOMIC | __CLV_GROUP_SCOPE";
    const clang::ASTContext& context = call.getDirectCallee()->getASTContext();
    if (!scope || scope->HasSideEffects(context)) return "__CLV_ATOMIC";
    return fill_in("__CLV_ATOMIC | (($scope) == memory_scope_work_group) * __CLV_GROUP_SCOPE",
                   {{"scope", access.arguments.back()}});
  }

  // A stamp has room for a slot but not for its roles, so the other side of a conflict looks them up.
  void define_roles_of_slots() {
    Code roles;
    for (const TwinSlot& slot : plan_.source.slots) {
      roles += "0" + (slot.site == TwinSlot::kNoSite ? "" : flags_of(roles_.by_site.lookup(slot.site))) + ",\n";
    }
    // A stamp that a stray write has damaged can name any slot.
    plan_.library.add_definition(
        fill_in("__CLV_STATIC __constant uint __clv_roles[] = {\n$roles 0};\n"
                "__CLV_INLINE uint __clv_roles_of(uint slot) { return __clv_roles[__clv_least(slot, __CLV_SLOTS)]; }\n",
                {{"roles", roles}}));
  }

  const KernelRaceRoles roles_;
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
