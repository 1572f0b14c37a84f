// A function whose work-items may disagree on reaching a barrier becomes a state machine that runs in rounds. In each,
// every work-item goes on to its next convergence point or to the end, and the group then compares those points at one
// barrier that all of them reach:
//
//   round:     if the group agreed on a call that waits, make that call
//   dispatch:  jump to the work-item's resume point, and run to the next convergence point
//   converge:  compare the points, and go to `round` unless the function has ended
//
// PoCL's compiler crashes on a loop with two entries, or on a barrier with several ways back to it. So the user's own
// loops go round through `dispatch`, and the point is volatile, which keeps the optimiser from short-cutting that.
//
// A function with too many conditional barriers for PoCL becomes a state machine too. Its points are not compared: the
// group follows its first work-item, as it does in PoCL's own code.
#include <utility>

#include "compiler/opencl_c/analysis/convergence.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/barrier_merging.hpp"
#include "compiler/opencl_c/rewrite/kept_result.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

// A convergence point has the number of its slot. The other resume points are numbered from here.
constexpr uint32_t kFirstDispatchPoint = 0x800000;

Code resume_at(const std::vector<uint32_t>& points, const char* selector) {
  if (points.empty()) return "";
  Code cases;
  for (const uint32_t point : points) cases += fill_in("case $point: goto __clv_resume$point;\n", {{"point", point}});
  return fill_in("switch ($selector) {\n$cases}\n", {{"selector", selector}, {"cases", cases}});
}

Code suspend(const char* label, uint32_t point) {
  return fill_in("__clv_point = $point; goto $label; __clv_resume$point: ;\n", {{"point", point}, {"label", label}});
}

const clang::Expr* condition_of(const clang::Stmt& statement) {
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(&statement)) return branch->getCond();
  const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(&statement);
  return choice ? choice->getCond() : nullptr;
}

class BarrierDivergenceCheck : public Pass {
 public:
  BarrierDivergenceCheck(const PassContext& context, ConvergencePlan convergence)
      : Pass(context), convergence_(std::move(convergence)) {
    plan_.non_uniform_copies = convergence_.non_uniform_copies;
    plan_.library.require("barriers");
  }

  Code at_kernel_entry() override {
    return "__local uint __clv_group_exchange[2];\n__clv->exchange = __clv_group_exchange;\n";
  }

  void begin_function() override {
    own_points_.clear();
    group_points_.clear();
    if (is_state_machine()) declare_kept_result(rewriter_);
  }

  Code at_function_entry() override {
    if (!is_state_machine()) return "";
    return fill_in(
        "volatile uint __clv_point = __CLV_FUNCTION_END;\n"
        "uint __clv_agreed = __clv_point;\n"
        "__clv_round:\n$resume_group\n"
        "__clv_point = __clv_agreed;\n"
        "__clv_dispatch: ;\n$resume_work_item",
        {{"resume_group", resume_at(group_points_, "__clv_agreed")},
         {"resume_work_item", resume_at(own_points_, "__clv_point")}});
  }

  // When the points differ, the whole group leaves the function, where natively it might wait for ever.
  Code at_function_exit() override {
    if (!is_state_machine()) return "";
    const bool compares = convergence_.divergent_functions.contains(&rewriter_.function());
    const Code code = fill_in(
        "__clv_point = __CLV_FUNCTION_END;\n"
        "__clv_converge:\n"
        "__clv_agreed = $agree(__clv, __clv_point);\n"
        "if (__clv_agreed != __CLV_FUNCTION_END) goto __clv_round;\n",
        {{"agree", compares ? "__clv_check_convergence" : "__clv_broadcast"}});
    return code + return_kept_result(rewriter_);
  }

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    if (!is_state_machine()) return std::nullopt;
    if (convergence_.loop_headers.contains(&node)) {
      const Code start = pass_through_dispatch();
      const std::optional<Code> code = rewrite_statement(node);
      return rewriter_.replace_statement(node,
                                         "{ " + start + (code ? *code : rewriter_.render_statement(node)) + "}\n");
    }
    std::optional<Code> code = rewrite_statement(node);
    if (!code) return std::nullopt;
    return rewriter_.replace_statement(node, std::move(*code));
  }

 private:
  bool is_state_machine() const { return plan_.state_machines.contains(&rewriter_.function()); }

  Code pass_through_dispatch() {
    return suspend("__clv_dispatch", own_points_.emplace_back(kFirstDispatchPoint + own_points_.size()));
  }

  std::optional<Code> rewrite_statement(const clang::Stmt& statement) {
    if (const clang::CallExpr* call = convergence_.points.lookup(&statement))
      return rewrite_convergence_point(statement, *call);
    if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(&statement)) return rewrite_return(*exit);
    return std::nullopt;
  }

  Code rewrite_return(const clang::ReturnStmt& statement) {
    return fill_in("{ $keep __clv_point = __CLV_FUNCTION_END; goto __clv_converge; }\n",
                   {{"keep", keep_result(statement, rewriter_, provenance_)}});
  }

  Code rewrite_convergence_point(const clang::Stmt& statement, const clang::CallExpr& call) {
    const uint32_t slot = plan_.slot_of(call, rewriter_.context());
    Code code = suspend("__clv_converge", slot);
    // The comparison of the points is a barrier already.
    if (&statement == &call && is_barrier(call)) {
      own_points_.push_back(slot);
      return "{ " + code + "(void)0" + rewriter_.emit(&Pass::after_barrier, call) + "; }\n";
    }
    group_points_.push_back(slot);
    if (const clang::Expr* condition = condition_of(statement)) {
      code += render_branch(statement, *condition);
    } else {
      const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(&statement);
      code += exit ? rewrite_return(*exit) : rewriter_.render_statement(statement);
      code += pass_through_dispatch();
    }
    // Braces would end the scope of what a declaration declares.
    return llvm::isa<clang::DeclStmt>(statement) ? code : "{ " + code + "}\n";
  }

  // The group evaluates the condition together, and then each work-item takes its own side.
  Code render_branch(const clang::Stmt& branch, const clang::Expr& condition) {
    const Code value = rewriter_.fresh_name("v");
    Code code = declaration(rewriter_.value_type(condition), value, rewriter_.render(&condition)) + "\n";
    code += pass_through_dispatch();
    std::vector<Replacement> replacements{rewriter_.replace(condition, value)};
    for (const clang::Stmt* child : branch.children()) {
      if (child && child != &condition) rewriter_.collect(child, replacements);
    }
    return code + rewriter_.source().text(rewriter_.source().range_of_statement(&branch), std::move(replacements));
  }

  const ConvergencePlan convergence_;
  std::vector<uint32_t> own_points_;    // where a work-item of the current function can resume by itself
  std::vector<uint32_t> group_points_;  // where the whole group must resume together
};

}  // namespace

std::unique_ptr<Pass> make_barrier_divergence_pass(const PassContext& context) {
  TwinPlan& plan = context.plan;
  std::optional<ConvergencePlan> convergence =
      plan.request.deep.barriers ? plan_convergence(plan.catalog, plan.functions) : ConvergencePlan();
  if (!convergence) {
    plan.skip_check("the use of barriers", "one stands where work-items cannot be compared");
    convergence.emplace();
  }
  plan.state_machines = convergence->divergent_functions;
  merge_barriers(plan, *convergence);
  if (plan.state_machines.empty() && convergence->non_uniform_copies.empty()) return nullptr;
  return std::make_unique<BarrierDivergenceCheck>(context, std::move(*convergence));
}

}  // namespace clvet::compiler
