// Executes statements on symbols: calls are inlined, branches are joined, and a loop's body runs for all rounds at
// once.
#pragma once

#include <clang/AST/Stmt.h>

#include <map>
#include <span>
#include <vector>

#include "compiler/algebra/loop.hpp"
#include "compiler/opencl_c/summary/control_flow.hpp"
#include "compiler/opencl_c/summary/memory.hpp"

namespace clvet::compiler {

class ExpressionEvaluator;

class StatementExecutor {
 public:
  StatementExecutor(Execution& execution, Memory& memory, ControlFlow& flow, ExpressionEvaluator& expressions)
      : execution_(execution),
        types_(execution.types),
        graph_(execution.graph),
        state_(execution.state),
        memory_(memory),
        flow_(flow),
        expressions_(expressions) {}

  void execute(const clang::Stmt* statement);
  Value execute_block(const clang::CompoundStmt& block);
  Value inline_call(const clang::FunctionDecl& function, std::span<const Operand> arguments);

 private:
  struct LoopParts {
    const clang::Stmt* loop;
    const clang::Expr* test;
    const clang::Stmt* body;
    const clang::Expr* step;
    bool tests_first;
  };

  void declare(const clang::Stmt* statement, std::vector<uint32_t>& scope);
  void execute_switch(const clang::SwitchStmt& statement);
  NodeId matches(const clang::CaseStmt& label, NodeId selector);
  void execute_loop(const LoopParts& parts);
  void execute_round(const LoopParts& parts);
  void execute_assembly(const clang::AsmStmt& statement);

  Execution& execution_;
  Types& types_;
  Graph& graph_;
  State& state_;
  Memory& memory_;
  ControlFlow& flow_;
  ExpressionEvaluator& expressions_;
  // Earlier jumps come from outside the current loop, switch or call, and may not land in it.
  size_t first_inner_jump_ = 0;
  std::map<const clang::Stmt*, LoopChanges> loop_changes_;
  std::vector<const clang::FunctionDecl*> call_stack_;
};

}  // namespace clvet::compiler
