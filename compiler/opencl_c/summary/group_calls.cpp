#include "compiler/opencl_c/summary/group_calls.hpp"

#include "common/kernel/twin_abi.hpp"
#include "compiler/opencl_c/analysis/race_roles.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"

namespace clvet::compiler {

GroupCallRecorder::GroupCallRecorder(Execution& execution, const clang::FunctionDecl& kernel) : execution_(execution) {
  const Catalog& catalog = execution.catalog;
  const std::vector<const clang::FunctionDecl*> functions = catalog.reachable_from(&kernel);
  const auto waits = [&](const clang::FunctionDecl* function) { return catalog.facts_of(function).makes_group_call; };
  if (llvm::any_of(functions, waits)) varying_.emplace(Dependence::On::work_item, catalog, functions);
  ordering_ = is_ordered_only_by_barriers(catalog, functions) ? Ordering::only_fences : Ordering::also_others;
}

void GroupCallRecorder::note_decision(const clang::Expr* expression, NodeId value) {
  if (varying_ && execution_.graph.varies_since(value, 0) && !varying_->depends(expression)) uniform_.push_back(value);
}

void GroupCallRecorder::enter(const clang::CallExpr& call) {
  if (may_vary(call)) varying_callers_.emplace_back(&call, &execution_.types.context());
}

void GroupCallRecorder::leave(const clang::CallExpr& call) {
  if (may_vary(call)) varying_callers_.pop_back();
}

void GroupCallRecorder::record_fences(const clang::CallExpr& barrier, const Operand& flags) {
  Graph& graph = execution_.graph;
  const NodeId bits = execution_.numbers.index(flags);
  if (!graph.known(bits) && varying_->depends(barrier.getArg(0))) ordering_ = Ordering::unknown;
  // Clang's values of the two flags are those of twin_abi::Fence.
  for (const twin_abi::Fence fence : {twin_abi::kLocalFence, twin_abi::kGlobalFence}) {
    const NodeId is_named = graph.nonzero(graph.binary(Op::bit_and, bits, graph.constant(fence)));
    const NodeId guard = graph.both(execution_.state.guard(), is_named);
    if (guard == Graph::kFalse) continue;
    execution_.trace.fences.push_back({.is_local = fence == twin_abi::kLocalFence, .guard = guard});
  }
}

// The call to show is the innermost one that a varying condition controls, since the repair belongs there.
void GroupCallRecorder::record(const clang::CallExpr& call, std::span<const Operand> arguments) {
  if (!execution_.state.live() || !varying_ || !is_group_function(call)) return;
  if (is_barrier(call)) record_fences(call, arguments[0]);
  if (varying_callers_.empty() && !may_vary(call)) return;
  const auto [shown, context] =
      may_vary(call) ? std::pair(&call, &execution_.types.context()) : varying_callers_.back();
  const auto [entry, is_new] = calls_.insert({shown, GroupCall()});
  if (is_new) entry->second = {describe_span(shown->getSourceRange(), *context), builtin_name(call)};
  execution_.trace.group_calls.push_back({static_cast<uint32_t>(entry - calls_.begin()), execution_.state.guard()});
}

std::vector<SummaryBarrier> GroupCallRecorder::barriers() {
  return find_divergence(execution_.graph, execution_.trace.group_calls, uniform_);
}

std::vector<GroupCall> GroupCallRecorder::described_calls() const {
  std::vector<GroupCall> described;
  for (const auto& [call, description] : calls_) described.push_back(description);
  return described;
}

}  // namespace clvet::compiler
