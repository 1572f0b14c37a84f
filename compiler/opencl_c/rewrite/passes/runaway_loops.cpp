// A skipped read gives zero, which can keep a loop going for ever where the memory beyond the object would have ended
// it. So each loop that is not sure to end soon asks runaway_loops.cl on every trip whether it may go on.
#include "compiler/opencl_c/analysis/node_search.hpp"
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class RunawayLoops : public Pass {
 public:
  explicit RunawayLoops(const PassContext& context)
      : Pass(context),
        waits_(plan_.catalog, is_group_wait),
        checked_accesses_(plan_.catalog, [this](const clang::Stmt* node) { return is_checked_access(node); }) {
    plan_.library.require("runaway_loops");
  }

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const clang::Stmt* parent = rewriter_.parents().getParent(&node);
    if (parent && loop_body(parent)) {
      const clang::Expr* condition = loop_condition(parent);
      if (&node == condition && may_run_away(*parent))
        return rewriter_.replace(*condition, goes_on(*parent, "!!(" + rewriter_.render(condition) + ")"));
      if (!condition && &node == loop_body(parent) && !llvm::isa<clang::AttributedStmt>(node)) {
        return rewriter_.replace_statement(
            node, fill_in("{ if (!$goes_on) break;\n$body}\n",
                          {{"goes_on", goes_on(*parent, "true")}, {"body", rewriter_.render_statement(node)}}));
      }
    }
    const auto* jump = llvm::dyn_cast<clang::GotoStmt>(&node);
    if (!jump || !leads_back(*jump)) return std::nullopt;
    return rewriter_.replace_statement(
        node, fill_in("{ if ($goes_on) $jump}\n",
                      {{"goes_on", goes_on(node, "true")}, {"jump", rewriter_.render_statement(node)}}));
  }

 private:
  bool is_checked_access(const clang::Stmt* node) const {
    const auto* expression = llvm::dyn_cast<clang::Expr>(node);
    return expression &&
           llvm::any_of(plan_.catalog.sites_of(expression), [&](uint32_t site) { return plan_.checks_bounds(site); });
  }

  bool leads_back(const clang::GotoStmt& jump) const {
    const SourceText& source = rewriter_.source();
    return source.position_of(jump.getLabel()->getStmt()->getBeginLoc()) < source.position_of(jump.getBeginLoc());
  }

  /// Says whether a group can wait on a trip. Any part of the function may lie in the loop that a `goto` makes.
  bool holds_wait(const clang::Stmt& loop) {
    return waits_.finds_in(loop_body(&loop) ? &loop : rewriter_.function().getBody());
  }

  Code goes_on(const clang::Stmt& loop, const Code& condition) {
    const uint32_t slot = plan_.slot_of(loop, rewriter_.context());
    const DeviceFunction item_goes_on{"__clv_item_goes_on", "bool", {"uint", "bool"}, 4};
    if (!holds_wait(loop)) return call_to(outlining_.name_at(loop, item_goes_on), {"__clv", slot, condition});
    const Code trips = rewriter_.fresh_name("trips");
    rewriter_.declare(declaration("uint", trips, "0") + "\n");
    Code answer = call_to("__clv_group_goes_on", {"__clv", slot, "++" + trips, condition});
    if (plan_.request.barrier_workaround != BarrierWorkaround::reconvergence) return answer;
    const Code variable = rewriter_.fresh_name("v");
    return statement_expression(declaration("bool", variable, answer) + "__clv_reconverge(); ", variable);
  }

  // A counted loop is left alone where the test would hinder unrolling: if its bound is a constant, or if it checks
  // nothing.
  bool may_run_away(const clang::Stmt& loop) {
    const clang::ASTContext& context = rewriter_.context();
    const clang::Expr& condition = *loop_condition(&loop);
    if (bool holds = true; condition.EvaluateAsBooleanCondition(holds, context)) return holds;
    const auto* counted = llvm::dyn_cast<clang::ForStmt>(&loop);
    const clang::Expr* bound = counted ? bound_of(*counted) : nullptr;
    return !bound || (!bound->isEvaluatable(context) && checked_accesses_.finds_in(&loop));
  }

  /// Gives the bound that the loop's counter moves to by a fixed step, or null if the loop is of another form.
  const clang::Expr* bound_of(const clang::ForStmt& loop) const {
    const auto* test = llvm::dyn_cast<clang::BinaryOperator>(loop.getCond()->IgnoreParenImpCasts());
    if (!test || !test->isRelationalOp() || !loop.getInc() || !takes_fixed_step(*loop.getInc())) return nullptr;
    const clang::VarDecl* counter = variable_named(test->getLHS());
    if (!counter || variable_changed_by(loop.getInc()) != counter) return nullptr;
    const auto changes = [&](const clang::VarDecl* variable) {
      return any_node(loop.getBody(), [&](const clang::Stmt* node) { return variable_changed_by(node) == variable; });
    };
    const bool bound_moves = any_node(test->getRHS(), [&](const clang::Stmt* node) {
      const auto* part = llvm::dyn_cast<clang::Expr>(node);
      const clang::VarDecl* variable = part ? variable_named(part) : nullptr;
      return variable && changes(variable);
    });
    return bound_moves || changes(counter) ? nullptr : test->getRHS();
  }

  bool takes_fixed_step(const clang::Expr& increment) const {
    const auto* update = llvm::dyn_cast<clang::CompoundAssignOperator>(&increment);
    if (!update) return llvm::isa<clang::UnaryOperator>(increment);
    // A counter that is multiplied stays at zero if a skipped read started it there.
    if (update->getOpcode() == clang::BO_MulAssign || update->getOpcode() == clang::BO_ShlAssign) return false;
    const auto* call = llvm::dyn_cast<clang::CallExpr>(update->getRHS()->IgnoreParenCasts());
    if (!call) return update->getRHS()->isEvaluatable(rewriter_.context());
    return callee_name(*call) == "get_local_size" || callee_name(*call) == "get_global_size";
  }

  NodeSearch waits_;
  NodeSearch checked_accesses_;
};

}  // namespace

std::unique_ptr<Pass> make_runaway_loops_pass(const PassContext& context) {
  const TwinPlan& plan = context.plan;
  const bool checks_bounds = llvm::any_of(plan.info.sites, [&](uint32_t site) { return plan.checks_bounds(site); });
  if (!checks_bounds || plan.request.performs_bad_accesses) return nullptr;
  return std::make_unique<RunawayLoops>(context);
}

}  // namespace clvet::compiler
