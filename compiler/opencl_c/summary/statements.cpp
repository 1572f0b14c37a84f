#include "compiler/opencl_c/summary/statements.hpp"

#include <optional>
#include <utility>

#include "compiler/opencl_c/summary/expressions.hpp"

namespace clvet::compiler {

void StatementExecutor::execute(const clang::Stmt* statement) {
  if (!statement) return;
  if (const auto* labelled = llvm::dyn_cast<clang::LabelStmt>(statement)) {
    flow_.land(Jump::Kind::goto_, first_inner_jump_, labelled->getDecl());
    return execute(labelled->getSubStmt());
  }
  if (!state_.live() || llvm::isa<clang::NullStmt>(statement)) return;
  execution_.visit_node();

  if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
    expressions_.evaluate(expression);
  } else if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(statement)) {
    execute_block(*block);
  } else if (const auto* choice = llvm::dyn_cast<clang::IfStmt>(statement)) {
    const auto side = [&](const clang::Stmt* body) { return [this, body] { return execute(body), Value(); }; };
    flow_.branch(expressions_.test(choice->getCond()), side(choice->getThen()), side(choice->getElse()));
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
    flow_.jump(Jump::Kind::return_, result->getRetValue() ? expressions_.evaluate(result->getRetValue()) : Value());
  } else if (llvm::isa<clang::BreakStmt, clang::ContinueStmt>(statement)) {
    flow_.jump(llvm::isa<clang::BreakStmt>(statement) ? Jump::Kind::break_ : Jump::Kind::continue_);
  } else if (const auto* leap = llvm::dyn_cast<clang::GotoStmt>(statement)) {
    flow_.jump(Jump::Kind::goto_, {}, leap->getLabel());
  } else if (const auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(statement)) {
    execute(attributed->getSubStmt());
  } else if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(statement)) {
    execute_assembly(*assembly);
  } else {
    throw CannotSummarise(std::string("it holds a ") + statement->getStmtClassName() + " in an unusual place");
  }
}

// Gives the value of the last statement, for a statement expression.
Value StatementExecutor::execute_block(const clang::CompoundStmt& block) {
  std::vector<uint32_t> scope;
  Value last;
  for (const clang::Stmt* statement : block.body()) {
    if (statement == block.body_back() && llvm::isa<clang::Expr>(statement) && state_.live()) {
      last = expressions_.evaluate(llvm::cast<clang::Expr>(statement));
    } else {
      declare(statement, scope);
    }
  }
  for (const uint32_t variable : scope) state_.end_variable(variable);
  return last;
}

// Executes a statement that may declare variables.
void StatementExecutor::declare(const clang::Stmt* statement, std::vector<uint32_t>& scope) {
  const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(statement);
  if (!declarations) return execute(statement);
  for (const clang::Decl* declaration : declarations->decls()) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (!variable || !state_.live()) continue;
    const uint32_t object = expressions_.object_of(variable);
    if (!memory_.object(object).is_private) continue;
    scope.push_back(object);
    memory_.create(object, variable->hasInit() ? Value() : memory_.unset(variable->getType()));
    if (variable->hasInit()) state_.set_variable(object, expressions_.evaluate(variable->getInit()));
  }
}

NodeId StatementExecutor::matches(const clang::CaseStmt& label, NodeId selector) {
  const NodeId low = expressions_.integer(label.getLHS());
  if (!label.getRHS()) return graph_.equal(selector, low);
  return graph_.both(graph_.at_most(low, selector), graph_.at_most(selector, expressions_.integer(label.getRHS())));
}

void StatementExecutor::execute_switch(const clang::SwitchStmt& statement) {
  const NodeId selector = expressions_.selector(statement.getCond());
  const Entry start = flow_.entry();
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
  const size_t outer_first_jump = std::exchange(first_inner_jump_, start.jumps);
  const auto arrive = [&](NodeId condition) {
    graph_.spend(before.weight());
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
  first_inner_jump_ = outer_first_jump;
  if (!fallback) arrive(no_match);
  flow_.land(Jump::Kind::break_, start.jumps);
  flow_.rejoin(start);
}

void StatementExecutor::execute_round(const LoopParts& parts) {
  const auto leave_unless_test_holds = [&] {
    if (!parts.test || !state_.live()) return;
    const NodeId goes_on = expressions_.test(parts.test);
    State staying = state_;
    state_.assume(graph_, graph_.invert(goes_on));
    flow_.jump(Jump::Kind::break_);
    state_ = std::move(staying);
    state_.assume(graph_, goes_on);
  };
  if (parts.tests_first) leave_unless_test_holds();
  const Entry body = flow_.entry();
  execute(parts.body);
  flow_.land(Jump::Kind::continue_, body.jumps);
  flow_.rejoin(body);
  execute(parts.step);
  if (!parts.tests_first) leave_unless_test_holds();
}

void StatementExecutor::execute_loop(const LoopParts& parts) {
  if (!state_.live()) return;
  const Entry start = flow_.entry();
  const State before = state_;
  const Trace::Mark mark = execution_.trace.mark();
  const size_t outer_first_jump = std::exchange(first_inner_jump_, start.jumps);
  std::optional<Loop> loop;
  do {
    graph_.spend(4 * before.weight());
    state_ = before;
    flow_.drop_jumps_since(start);
    execution_.trace.rewind(mark);
    loop.emplace(graph_, state_, loop_changes_[parts.loop]);
    execute_round(parts);
  } while (loop->learn_changes(state_));

  first_inner_jump_ = outer_first_jump;
  execution_.trace.close_loop(*loop, std::exchange(state_, State::dead()), mark);
  for (Jump& leaving : flow_.jumps_since(start)) loop->leave(leaving.state, leaving.value);
  flow_.land(Jump::Kind::break_, start.jumps);
  flow_.rejoin(start);
}

// The catalogue has made sure that it is given nothing but numbers.
void StatementExecutor::execute_assembly(const clang::AsmStmt& statement) {
  for (const clang::Expr* input : statement.inputs()) expressions_.evaluate(input);
  for (const clang::Expr* output : statement.outputs()) memory_.write(output, expressions_.place_of(output), {});
}

Value StatementExecutor::inline_call(const clang::FunctionDecl& function, std::span<const Operand> arguments) {
  if (!state_.live()) return {};
  if (llvm::is_contained(call_stack_, &function)) throw CannotSummarise("it is recursive");
  if (arguments.size() != function.getNumParams())
    throw CannotSummarise("it calls a function with the wrong arguments");
  call_stack_.push_back(&function);
  const clang::ASTContext& outer_context = types_.switch_to(function.getASTContext());
  const Entry start = flow_.entry();
  const size_t outer_first_jump = std::exchange(first_inner_jump_, start.jumps);

  for (size_t i = 0; i < arguments.size(); ++i) {
    memory_.create(expressions_.object_of(function.getParamDecl(i)), arguments[i].value);
  }
  execute(function.getBody());
  flow_.jump(Jump::Kind::return_);
  const auto is_lost = [](const Jump& pending) { return pending.kind == Jump::Kind::goto_ && pending.state.live(); };
  if (llvm::any_of(flow_.jumps_since(start), is_lost)) {
    throw CannotSummarise("it has a goto that leads backwards or into another statement");
  }
  Value result = flow_.land(Jump::Kind::return_, start.jumps);
  flow_.rejoin(start);
  for (const clang::ParmVarDecl* parameter : function.parameters())
    state_.end_variable(expressions_.object_of(parameter));

  first_inner_jump_ = outer_first_jump;
  types_.switch_to(outer_context);
  call_stack_.pop_back();
  return result;
}

}  // namespace clvet::compiler
