// Executes one kernel on symbols: calls are inlined, branches are joined, and a loop's body runs for all rounds at
// once.
#pragma once

#include <clang/AST/Stmt.h>

#include <stdexcept>

#include "compiler/algebra/loop.hpp"
#include "compiler/algebra/recorder.hpp"
#include "compiler/opencl_c/catalog/catalog.hpp"
#include "compiler/opencl_c/summary/numbers.hpp"

namespace clvet::compiler {

/// Says what keeps a kernel from being summarised.
struct CannotSummarise : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Executor {
 public:
  Executor(const Catalog& catalog, const clang::FunctionDecl& kernel);

  /// Throws CannotSummarise.
  AccessSummary run();

 private:
  /// A pointer's value, or where an lvalue is.
  struct Place {
    NodeId object;
    NodeId offset;
  };

  /// Control that has left for a statement further on.
  struct Jump {
    enum class Kind : uint8_t { break_, continue_, return_, goto_ };
    Kind kind;
    const clang::LabelDecl* label = nullptr;
    State state;
    Value value;
  };

  struct LoopParts {
    const clang::Stmt* loop;
    const clang::Expr* test;
    const clang::Stmt* body;
    const clang::Expr* step;
    bool tests_first;
  };

  /// Where a construct began, to tell afterwards whether all that entered it has come out at its end.
  struct Entry {
    State::Path path;
    size_t jumps;
  };

  // summarize.cpp
  Value value_of_parameter(const clang::ParmVarDecl& parameter);
  void spend_step();

  // statements.cpp
  void execute(const clang::Stmt* statement);
  Value execute_block(const clang::CompoundStmt& block);
  void declare(const clang::Stmt* statement, std::vector<uint32_t>& scope);
  void execute_switch(const clang::SwitchStmt& statement);
  NodeId matches(const clang::CaseStmt& label, NodeId selector);
  void execute_loop(const LoopParts& parts);
  void execute_round(const LoopParts& parts);
  void execute_assembly(const clang::AsmStmt& statement);
  void jump(Jump::Kind kind, Value value = {}, const clang::LabelDecl* label = nullptr);
  Value land(Jump::Kind kind, size_t first_jump, const clang::LabelDecl* label = nullptr);
  Entry entry() const { return {state_.path(), jumps_.size()}; }
  void rejoin(const Entry& entry);
  Value branch(NodeId condition, llvm::function_ref<Value()> if_true, llvm::function_ref<Value()> if_false);

  // expressions.cpp
  Value evaluate(const clang::Expr* expression);
  Operand operand(const clang::Expr* expression) { return {evaluate(expression), shape(expression->getType())}; }
  NodeId integer(const clang::Expr* expression) { return numbers_.number(operand(expression)); }
  NodeId test(const clang::Expr* condition) { return is_true(operand(condition)); }
  NodeId is_true(const Operand& operand);
  Value evaluate_literal(const clang::Expr* expression);
  Value evaluate_cast(const clang::CastExpr& cast);
  Value evaluate_unary(const clang::UnaryOperator& unary);
  Value evaluate_increment(const clang::UnaryOperator& unary);
  Value evaluate_binary(const clang::BinaryOperator& binary);
  Value evaluate_assignment(const clang::BinaryOperator& assignment);
  Value evaluate_conditional(const clang::AbstractConditionalOperator& conditional);
  Value evaluate_list(const clang::InitListExpr& list);
  Value evaluate_on_pointers(const clang::BinaryOperator& binary, const Operand& a, const Operand& b);
  NodeId is_null(Place pointer);

  // memory.cpp
  Shape shape(clang::QualType type) const { return shape_of(type, *context_); }
  uint64_t size(clang::QualType type) const;
  uint32_t object_of(const clang::VarDecl* variable);
  uint32_t add_object(const MemoryObject& object);
  Place start_of(uint32_t object) { return {graph_.constant(object), Graph::kFalse}; }
  Place place_of(const clang::Expr* lvalue);
  Place place_of_temporary(const clang::Expr* expression);
  Place pointee(const Value& pointer);
  Value pointer_to(Place place) const;
  Place advance(Place place, NodeId count, Wide stride);
  Place advance(Place place, uint64_t bytes) { return advance(place, graph_.constant(bytes), 1); }
  Wide stride_of(clang::QualType pointer) const;
  Value zero(clang::QualType type);
  Value as_type(const Value& value, clang::QualType type);
  const Value* contents_of(Place place) const;
  Value load(Place place, clang::QualType type);
  NodeId look_up(const Value& table, uint64_t table_size, NodeId offset, const Shape& element);
  void store(Place place, uint64_t size, const Value& value, AddressSpace space);
  Value read(const clang::Expr* lvalue, Place place);
  void write(const clang::Expr* lvalue, Place place, const Value& value);
  void record_lvalue(const clang::Expr* lvalue, Place place);
  void note_contents(const clang::Expr* accessed, const Value& value);
  bool mark_as_copied(const clang::Expr* source);
  SummaryAccess& record(uint32_t site, Place place, NodeId width);

  // calls.cpp
  Value evaluate_call(const clang::CallExpr& call);
  Value inline_call(const clang::FunctionDecl& function, std::span<const Operand> arguments);
  void record_builtin(const SiteNode& site, const clang::CallExpr& call, std::span<const Operand> arguments);
  void record_image(const SiteNode& site, const Operand& image, const Operand* sampler, const Operand& coordinates);
  NodeId work_item_function(std::string_view name, std::span<const Operand> arguments);
  NodeId linear_id(Op id, Op size);
  std::optional<Value> image_query(std::string_view name, const clang::CallExpr& call, const Operand& image);

  const Catalog& catalog_;
  const clang::FunctionDecl& kernel_;
  const clang::ASTContext* context_;  // of the function being executed
  IntType size_type_;
  Graph graph_;
  Numbers numbers_{graph_};
  State state_;
  std::vector<Jump> jumps_;
  size_t fence_ = 0;  // earlier jumps come from outside the current loop, switch or call, and may not land in it
  std::vector<RecordedAccess> accesses_;
  std::vector<MemoryObject> objects_;  // a private one's contents are the state's variable of the same number
  llvm::DenseMap<const void*, uint32_t> object_numbers_;
  std::map<uint32_t, Value> constant_contents_;
  std::map<const clang::Stmt*, LoopChanges> loop_changes_;
  llvm::DenseMap<const clang::OpaqueValueExpr*, Value> shared_operands_;
  std::vector<const clang::FunctionDecl*> call_stack_;
  size_t steps_ = 0;
  bool reinterprets_ = false;  // the kernel takes the bits of floats for integers, or the reverse

  static constexpr uint32_t kNullObject =
      2;  // 0 and 1 are left unused, so that no choice of objects looks like a condition
};

}  // namespace clvet::compiler
