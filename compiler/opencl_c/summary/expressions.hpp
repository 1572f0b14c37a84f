// Evaluates expressions on symbols. One that it does not know ends the summary.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/opencl_c/summary/builtin_model.hpp"
#include "compiler/opencl_c/summary/control_flow.hpp"
#include "compiler/opencl_c/summary/group_calls.hpp"

namespace clvet::compiler {

class StatementExecutor;

class ExpressionEvaluator {
 public:
  ExpressionEvaluator(Execution& execution, Memory& memory, AccessRecorder& recorder, ControlFlow& flow,
                      BuiltinModel& builtins, GroupCallRecorder& group_calls, StatementExecutor& statements)
      : execution_(execution),
        catalog_(execution.catalog),
        types_(execution.types),
        graph_(execution.graph),
        numbers_(execution.numbers),
        state_(execution.state),
        accesses_(execution.trace.accesses),
        memory_(memory),
        recorder_(recorder),
        flow_(flow),
        builtins_(builtins),
        group_calls_(group_calls),
        statements_(statements) {}

  Value evaluate(const clang::Expr* expression);
  NodeId integer(const clang::Expr* expression) { return numbers_.index(operand(expression)); }
  /// Evaluates the condition of a branch or a loop.
  NodeId test(const clang::Expr* condition);
  /// Evaluates the operand of a switch.
  NodeId selector(const clang::Expr* expression);
  Place place_of(const clang::Expr* lvalue);
  /// Gives the number of the memory object that a variable is. The first call adds that object.
  uint32_t object_of(const clang::VarDecl* variable);
  /// Lists the objects whose contents turned out to depend on the order of evaluation.
  std::vector<const void*> unstable_objects() const;

 private:
  Operand operand(const clang::Expr* expression) { return {evaluate(expression), types_.shape(expression->getType())}; }
  /// Evaluates operands that the language gives no order.
  std::vector<Operand> operands(llvm::ArrayRef<const clang::Expr*> expressions);
  NodeId is_true(const Operand& operand);
  Value evaluate_literal(const clang::Expr* expression);
  Value evaluate_cast(const clang::CastExpr& cast);
  Value evaluate_unary(const clang::UnaryOperator& unary);
  Value evaluate_increment(const clang::UnaryOperator& unary);
  Value evaluate_binary(const clang::BinaryOperator& binary);
  void note_boundary(const clang::BinaryOperator& comparison, const Operand& a, const Operand& b);
  Value evaluate_on_pointers(const clang::BinaryOperator& binary, const Operand& a, const Operand& b);
  Value evaluate_assignment(const clang::BinaryOperator& assignment);
  Value evaluate_conditional(const clang::AbstractConditionalOperator& conditional);
  Value evaluate_list(const clang::InitListExpr& list);
  Value evaluate_call(const clang::CallExpr& call);
  Place place_of_temporary(const clang::Expr* expression);

  Execution& execution_;
  const Catalog& catalog_;
  Types& types_;
  Graph& graph_;
  Numbers& numbers_;
  State& state_;
  std::vector<RecordedAccess>& accesses_;
  Memory& memory_;
  AccessRecorder& recorder_;
  ControlFlow& flow_;
  BuiltinModel& builtins_;
  GroupCallRecorder& group_calls_;
  StatementExecutor& statements_;
  llvm::DenseMap<const void*, uint32_t> object_numbers_;  // by variable or temporary
  llvm::DenseMap<const clang::OpaqueValueExpr*, Value> shared_operands_;
};

}  // namespace clvet::compiler
