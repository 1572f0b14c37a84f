// PoCL copies the rest of a kernel for each edge that leaves the code below a conditional barrier, and sends the whole
// group along the edge that its first work-item takes. The optimiser makes such edges of a final if-else unless it can
// turn that into a selection, and any check can prevent this, even one without a branch. So this pass gives the code
// below each barrier a single exit:
//
//   if (guard) {                     if (guard) {
//     barrier(...);                    barrier(...);
//     if (x) return;                   if (x) { jump = RETURN; goto a; } a: reconverge; if (jump == RETURN) goto b;
//     rest;                            rest;
//                                      b: reconverge;
//   }                                }
//                                    reconverge; if (jump == RETURN) goto end;
//
// A loop counts as a barrier, since PoCL puts barriers into loops whose trips it takes to be the same for the group.
#include <map>

#include "compiler/opencl_c/analysis/node_search.hpp"
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/rewrite/code_copies.hpp"
#include "compiler/opencl_c/rewrite/kept_result.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

constexpr const char* kReconverge = "__clv_reconverge();\n";

/// These are the values of `__clv_jump`, which says what jump a work-item has yet to finish.
enum class JumpKind : uint8_t { none, leave_loop, next_trip, leave_function };

JumpKind jump_kind_of(const clang::Stmt& node) {
  if (llvm::isa<clang::BreakStmt>(node)) return JumpKind::leave_loop;
  if (llvm::isa<clang::ContinueStmt>(node)) return JumpKind::next_trip;
  return llvm::isa<clang::ReturnStmt>(node) ? JumpKind::leave_function : JumpKind::none;
}

bool is_target_of(JumpKind kind, const clang::Stmt* node) {
  if (kind == JumpKind::leave_function) return false;
  return loop_body(node) || (kind == JumpKind::leave_loop && llvm::isa<clang::SwitchStmt>(node));
}

bool is_repeated_or_switched(const clang::Stmt& node, const clang::Stmt* parent) {
  const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(parent);
  return &node == (choice ? choice->getBody() : loop_body(parent));
}

bool is_arm(const clang::Stmt& node, const clang::Stmt* parent) {
  const auto* branch = llvm::dyn_cast<clang::IfStmt>(parent);
  return branch && &node != branch->getCond();
}

class Reconvergence : public Pass {
 public:
  explicit Reconvergence(const PassContext& context)
      : Pass(context),
        barriers_(plan_.catalog, [](const clang::Stmt* node) { return is_group_wait(node) || loop_body(node); }) {}

  // A state machine has one way to its barrier already.
  void begin_function() override {
    regions_.clear();
    const clang::FunctionDecl& function = rewriter_.function();
    if (plan_.state_machines.contains(&function) || !barriers_.finds_in(function.getBody())) return;
    rewriter_.declare("uint __clv_jump = 0;\n");
    declare_kept_result(rewriter_);
    open_region(function.getBody());
  }

  Code at_function_exit() override {
    if (regions_.empty()) return "";
    Code code = close_regions_above(1);
    code += label_of(regions_.back());
    return code + kReconverge + return_kept_result(rewriter_);
  }

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    if (regions_.empty() || llvm::isa<clang::AttributedStmt>(node)) return std::nullopt;
    std::optional<Code> code = rewrite_statement(node);
    if (!code) return std::nullopt;
    return rewriter_.replace_statement(node, std::move(*code));
  }

 private:
  /// Every jump out of a region goes to its end first. A region is a statement, or the rest of a block after a barrier.
  struct Region {
    const clang::Stmt* scope = nullptr;
    Code label;
    bool is_jumped_to = false;
    std::map<JumpKind, const clang::Stmt*> unfinished;  // one jump of each kind that can arrive at the end
  };

  std::optional<Code> rewrite_statement(const clang::Stmt& node) {
    const clang::Stmt* parent = rewriter_.parents().getParent(&node);
    const bool has_hint = llvm::isa_and_nonnull<clang::AttributedStmt>(parent);
    if (has_hint) parent = rewriter_.parents().getParent(parent);
    if (!parent) return std::nullopt;

    if (llvm::isa<clang::CompoundStmt>(parent) && is_structured(*parent)) {
      // A jump that comes out of the statement may come from below a barrier, so it belongs to the block's rest too.
      if (barriers_.finds_in(&node)) open_region(parent);
      return with_one_exit(node);
    }
    // Braces must not come between a hint such as "#pragma unroll" and its loop.
    if (!has_hint && is_repeated_or_switched(node, parent) && is_structured(node))
      return "{ " + with_one_exit(node) + kReconverge + "}\n";
    if (!has_hint && (is_arm(node, parent) || llvm::isa<clang::CompoundStmt>(node)) && is_structured(node))
      return render_block(node);
    if (jump_kind_of(node) != JumpKind::none) return render_jump(node);
    return std::nullopt;
  }

  /// Says whether the statement holds a barrier and can be added to. A statement expression ends in its value.
  bool is_structured(const clang::Stmt& statement) {
    if (!barriers_.finds_in(&statement)) return false;
    for (const clang::Stmt* outer = &statement; outer; outer = rewriter_.parents().getParent(outer)) {
      if (llvm::isa<clang::StmtExpr>(outer)) return false;
    }
    return true;
  }

  /// The jumps out of the statement meet at its end, and go on from there.
  Code with_one_exit(const clang::Stmt& statement) {
    open_region(&statement);
    Code code;
    if (jump_kind_of(statement) != JumpKind::none) {
      code = render_jump(statement);
    } else if (llvm::isa<clang::CompoundStmt>(statement) && is_structured(statement)) {
      code = render_block(statement);
    } else {
      code = rewriter_.render_statement(statement);
    }
    const Region region = regions_.pop_back_val();
    if (region.unfinished.empty()) return code;
    code += label_of(region) + kReconverge;
    for (const auto& [kind, jump] : region.unfinished) {
      code +=
          fill_in("if (__clv_jump == $kind) { $next}\n", {{"kind", static_cast<int>(kind)}, {"next", go_on(*jump)}});
    }
    return code;
  }

  /// The jumps from below the block's barriers fall out of its end, into the end of the statement that it is part of.
  Code render_block(const clang::Stmt& block) {
    const size_t depth = regions_.size();
    const Code code = rewriter_.render_statement(block);
    return "{ " + code + (regions_.size() > depth ? close_regions_above(depth) : kReconverge) + "}\n";
  }

  Code render_jump(const clang::Stmt& jump) {
    if (!leaves(jump, regions_.back())) return rewriter_.render_statement(jump);
    const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(&jump);
    return fill_in("{ $keep __clv_jump = $kind; $next}\n",
                   {{"keep", exit ? keep_result(*exit, rewriter_, provenance_) : ""},
                    {"kind", static_cast<int>(jump_kind_of(jump))},
                    {"next", go_on(jump)}});
  }

  /// Takes a jump to the end of the innermost region, or to its own target if that is nearer.
  Code go_on(const clang::Stmt& jump) {
    Region& region = regions_.back();
    if (!leaves(jump, region))
      return llvm::isa<clang::BreakStmt>(jump) ? "__clv_jump = 0; break; " : "__clv_jump = 0; continue; ";
    region.is_jumped_to = true;
    region.unfinished.try_emplace(jump_kind_of(jump), &jump);
    return "goto " + region.label + "; ";
  }

  bool leaves(const clang::Stmt& jump, const Region& region) const {
    for (const clang::Stmt* outer = &jump; outer; outer = rewriter_.parents().getParent(outer)) {
      if (is_target_of(jump_kind_of(jump), outer)) return false;
      if (outer == region.scope) break;
    }
    return true;
  }

  void open_region(const clang::Stmt* scope) {
    regions_.push_back({.scope = scope, .label = rewriter_.fresh_name("join")});
  }

  static Code label_of(const Region& region) { return region.is_jumped_to ? region.label + ": ;\n" : ""; }

  Code close_regions_above(size_t depth) {
    Code code;
    while (regions_.size() > depth) {
      Region region = regions_.pop_back_val();
      if (code.empty() || region.is_jumped_to) code += label_of(region) + kReconverge;
      regions_.back().unfinished.merge(region.unfinished);
    }
    return code;
  }

  NodeSearch barriers_;
  llvm::SmallVector<Region, 0> regions_;  // The innermost comes last. A function that is left alone has none.
};

/// A PoCL that can be steered away from that method needs none of the above.
class Continuations : public Pass {
 public:
  using Pass::Pass;

  Code at_kernel_entry() override {
    const bool needs_them = llvm::any_of(plan_.calls(), is_group_wait) || has_many_nested_checks();
    return needs_them ? "__clv_ask_for_continuations(__clv->report);\n" : "";
  }

 private:
  // The usual method puts barriers into inner loops. With many branches there, it runs for minutes or overflows its
  // stack.
  bool has_many_nested_checks() const {
    constexpr double kMaxNestedChecks = 12;
    const Occurrences occurrences = count_occurrences(plan_);
    double checks = 0;
    for (const uint32_t site : plan_.info.sites) {
      const Occurrence occurrence = occurrences.lookup(plan_.catalog.site(site).expression);
      if (occurrence.loop_depth >= 2) checks += occurrence.copies * size_of_checks(site, plan_, rewriter_);
    }
    return checks > kMaxNestedChecks;
  }
};

}  // namespace

std::unique_ptr<Pass> make_reconvergence_pass(const PassContext& context) {
  const TwinPlan& plan = context.plan;
  const BarrierWorkaround workaround = plan.request.barrier_workaround;
  if (workaround == BarrierWorkaround::continuations) return std::make_unique<Continuations>(context);
  if (workaround == BarrierWorkaround::none || llvm::none_of(plan.calls(), is_group_wait)) return nullptr;
  return std::make_unique<Reconvergence>(context);
}

}  // namespace clvet::compiler
