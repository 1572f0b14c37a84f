#include "compiler/opencl_c/summary/control_flow.hpp"

namespace clvet::compiler {

Value ControlFlow::branch(NodeId condition, llvm::function_ref<Value()> if_true, llvm::function_ref<Value()> if_false) {
  if (condition <= Graph::kTrue) return condition == Graph::kTrue ? if_true() : if_false();
  graph_.spend(state_.weight());
  State other = state_;
  state_.assume(graph_, condition);
  const Value first = if_true();
  std::swap(state_, other);
  state_.assume(graph_, graph_.invert(condition));
  const Value second = if_false();
  std::swap(state_, other);
  return select_value(graph_, state_.join(graph_, other), first, second);
}

void ControlFlow::jump(Jump::Kind kind, Value value, const clang::LabelDecl* label) {
  if (state_.live()) jumps_.push_back({kind, label, std::exchange(state_, State::dead()), std::move(value)});
}

// The latest jumps are joined first, since their paths are the nearest to the current one.
Value ControlFlow::land(Jump::Kind kind, size_t first_jump, const clang::LabelDecl* label) {
  Value value;
  graph_.spend(jumps_.size() - first_jump);
  for (size_t i = jumps_.size(); i-- > first_jump;) {
    Jump& arrival = jumps_[i];
    if (arrival.kind != kind || arrival.label != label || !arrival.state.live()) continue;
    const bool is_first = !state_.live();
    const NodeId chooser = arrival.state.join(graph_, state_);
    value = is_first ? arrival.value : select_value(graph_, chooser, arrival.value, value);
    state_ = std::exchange(arrival.state, State::dead());
  }
  return value;
}

void ControlFlow::rejoin(const Entry& entry) {
  graph_.spend(entry.path.size() + jumps_.size() - entry.jumps);
  const auto is_pending = [](const Jump& pending) { return pending.state.live(); };
  if (llvm::any_of(llvm::drop_begin(jumps_, entry.jumps), is_pending)) return;
  jumps_.resize(entry.jumps);
  if (state_.live()) state_.restore_path(entry.path);
}

}  // namespace clvet::compiler
