#include <utility>

#include "compiler/opencl_c/summary/executor.hpp"

namespace clvet::compiler {

void Executor::execute(const clang::Stmt* statement) {
  if (!statement) return;
  if (const auto* labelled = llvm::dyn_cast<clang::LabelStmt>(statement)) {
    land(Jump::Kind::goto_, fence_, labelled->getDecl());
    return execute(labelled->getSubStmt());
  }
  if (!state_.live() || llvm::isa<clang::NullStmt>(statement)) return;
  spend_step();

  if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
    evaluate(expression);
  } else if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(statement)) {
    execute_block(*block);
  } else if (const auto* choice = llvm::dyn_cast<clang::IfStmt>(statement)) {
    const auto side = [&](const clang::Stmt* body) { return [this, body] { return execute(body), Value(); }; };
    branch(test(choice->getCond()), side(choice->getThen()), side(choice->getElse()));
  } else if (const auto* counted = llvm::dyn_cast<clang::ForStmt>(statement)) {
    std::vector<uint32_t> scope;
    declare(counted->getInit(), scope);
    execute_loop({counted, counted->getCond(), counted->getBody(), counted->getInc(), true});
    for (const uint32_t variable : scope) state_.end_variable(variable);
  } else if (const auto* tested = llvm::dyn_cast<clang::WhileStmt>(statement)) {
    execute_loop({tested, tested->getCond(), tested->getBody(), nullptr, true});
  } else if (const auto* repeated = llvm::dyn_cast<clang::DoStmt>(statement)) {
    execute_loop({repeated, repeated->getCond(), repeated->getBody(), nullptr, false});
  } else if (const auto* selection = llvm::dyn_cast<clang::SwitchStmt>(statement)) {
    execute_switch(*selection);
  } else if (const auto* result = llvm::dyn_cast<clang::ReturnStmt>(statement)) {
    jump(Jump::Kind::return_, result->getRetValue() ? evaluate(result->getRetValue()) : Value());
  } else if (llvm::isa<clang::BreakStmt, clang::ContinueStmt>(statement)) {
    jump(llvm::isa<clang::BreakStmt>(statement) ? Jump::Kind::break_ : Jump::Kind::continue_);
  } else if (const auto* leap = llvm::dyn_cast<clang::GotoStmt>(statement)) {
    jump(Jump::Kind::goto_, {}, leap->getLabel());
  } else if (const auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(statement)) {
    execute(attributed->getSubStmt());
  } else if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(statement)) {
    execute_assembly(*assembly);
  } else {
    throw CannotSummarise(std::string("it holds a ") + statement->getStmtClassName() + " in an unusual place");
  }
}

// Gives the value of the last statement, for a statement expression.
Value Executor::execute_block(const clang::CompoundStmt& block) {
  std::vector<uint32_t> scope;
  Value last;
  for (const clang::Stmt* statement : block.body()) {
    if (statement == block.body_back() && llvm::isa<clang::Expr>(statement) && state_.live()) {
      last = evaluate(llvm::cast<clang::Expr>(statement));
    } else {
      declare(statement, scope);
    }
  }
  for (const uint32_t variable : scope) state_.end_variable(variable);
  return last;
}

// Executes a statement that may declare variables.
void Executor::declare(const clang::Stmt* statement, std::vector<uint32_t>& scope) {
  const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(statement);
  if (!declarations) return execute(statement);
  for (const clang::Decl* declaration : declarations->decls()) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (!variable || !state_.live()) continue;
    const uint32_t object = object_of(variable);
    if (!objects_[object].is_private) continue;
    scope.push_back(object);
    state_.set_variable(object, {});
    if (variable->hasInit()) state_.set_variable(object, evaluate(variable->getInit()));
  }
}

Value Executor::branch(NodeId condition, llvm::function_ref<Value()> if_true, llvm::function_ref<Value()> if_false) {
  if (condition <= Graph::kTrue) return condition == Graph::kTrue ? if_true() : if_false();
  State other = state_;
  state_.assume(graph_, condition);
  const Value first = if_true();
  std::swap(state_, other);
  state_.assume(graph_, graph_.invert(condition));
  const Value second = if_false();
  std::swap(state_, other);
  return select_value(graph_, state_.join(graph_, other), first, second);
}

void Executor::jump(Jump::Kind kind, Value value, const clang::LabelDecl* label) {
  if (state_.live()) jumps_.push_back({kind, label, std::exchange(state_, State::dead()), std::move(value)});
}

// The latest jumps are joined first, since their paths are the nearest to the current one.
Value Executor::land(Jump::Kind kind, size_t first_jump, const clang::LabelDecl* label) {
  Value value;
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

void Executor::rejoin(const Entry& entry) {
  const auto is_pending = [](const Jump& pending) { return pending.state.live(); };
  if (llvm::any_of(llvm::drop_begin(jumps_, entry.jumps), is_pending)) return;
  jumps_.resize(entry.jumps);
  if (state_.live()) state_.restore_path(entry.path);
}

NodeId Executor::matches(const clang::CaseStmt& label, NodeId selector) {
  const NodeId low = integer(label.getLHS());
  if (!label.getRHS()) return graph_.equal(selector, low);
  return graph_.both(graph_.at_most(low, selector), graph_.at_most(selector, integer(label.getRHS())));
}

void Executor::execute_switch(const clang::SwitchStmt& statement) {
  const NodeId selector = integer(statement.getCond());
  const Entry start = entry();
  llvm::DenseMap<const clang::Stmt*, NodeId> conditions;
  const clang::Stmt* fallback = nullptr;
  NodeId no_match = Graph::kTrue;
  for (const clang::SwitchCase* label = statement.getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    if (const auto* valued = llvm::dyn_cast<clang::CaseStmt>(label)) {
      no_match = graph_.both(no_match, graph_.invert(conditions[label] = matches(*valued, selector)));
    } else {
      fallback = label;
    }
  }

  const State before = std::exchange(state_, State::dead());
  const size_t outer_fence = std::exchange(fence_, start.jumps);
  const auto arrive = [&](NodeId condition) {
    State arrival = before;
    arrival.assume(graph_, condition);
    state_.join(graph_, arrival);
  };
  if (fallback) conditions[fallback] = no_match;
  const clang::Stmt* body = statement.getBody();
  const auto* block = llvm::dyn_cast<clang::CompoundStmt>(body);
  std::vector<uint32_t> scope;
  for (const clang::Stmt* part : block ? llvm::ArrayRef<const clang::Stmt*>(block->body_begin(), block->size())
                                       : llvm::ArrayRef<const clang::Stmt*>(body)) {
    for (; conditions.count(part) != 0; part = llvm::cast<clang::SwitchCase>(part)->getSubStmt()) {
      arrive(conditions[part]);
      conditions.erase(part);
    }
    declare(part, scope);
  }
  if (!conditions.empty()) throw CannotSummarise("it has a case label inside another statement");
  fence_ = outer_fence;
  if (!fallback) arrive(no_match);
  land(Jump::Kind::break_, start.jumps);
  rejoin(start);
}

void Executor::execute_round(const LoopParts& parts) {
  const auto leave_unless_test_holds = [&] {
    if (!parts.test || !state_.live()) return;
    const NodeId goes_on = test(parts.test);
    State staying = state_;
    state_.assume(graph_, graph_.invert(goes_on));
    jump(Jump::Kind::break_);
    state_ = std::move(staying);
    state_.assume(graph_, goes_on);
  };
  if (parts.tests_first) leave_unless_test_holds();
  const Entry body = entry();
  execute(parts.body);
  land(Jump::Kind::continue_, body.jumps);
  rejoin(body);
  execute(parts.step);
  if (!parts.tests_first) leave_unless_test_holds();
}

void Executor::execute_loop(const LoopParts& parts) {
  if (!state_.live()) return;
  const Entry start = entry();
  const State before = state_;
  const size_t first_access = accesses_.size();
  const size_t outer_fence = std::exchange(fence_, start.jumps);
  std::optional<Loop> loop;
  do {
    state_ = before;
    jumps_.resize(start.jumps);
    accesses_.resize(first_access);
    loop.emplace(graph_, state_, loop_changes_[parts.loop]);
    execute_round(parts);
  } while (loop->learn_changes(state_));

  fence_ = outer_fence;
  loop->solve_for(std::exchange(state_, State::dead()));
  for (RecordedAccess& recorded : llvm::drop_begin(accesses_, first_access)) {
    recorded.access.loop = first_access + 1;
    recorded.object = loop->inside(recorded.object);
    SummaryAccess::each_node(recorded.access, [&](NodeId& node) { node = loop->inside(node); });
  }
  for (Jump& leaving : llvm::drop_begin(jumps_, start.jumps)) loop->leave(leaving.state, leaving.value);
  land(Jump::Kind::break_, start.jumps);
  rejoin(start);
}

// The catalogue has made sure that it is given nothing but numbers.
void Executor::execute_assembly(const clang::AsmStmt& statement) {
  for (const clang::Expr* input : statement.inputs()) evaluate(input);
  for (const clang::Expr* output : statement.outputs()) write(output, place_of(output), {});
}

}  // namespace clvet::compiler
