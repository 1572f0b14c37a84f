#include "compiler/opencl_c/rewrite/code_copies.hpp"

#include <clang/AST/Attr.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"

namespace clvet::compiler {
namespace {

std::optional<double> constant_number(const clang::Expr* value, const clang::ASTContext& context) {
  clang::Expr::EvalResult result;
  if (!value || !value->EvaluateAsInt(result, context)) return std::nullopt;
  return result.Val.getInt().roundToDouble(result.Val.getInt().isSigned());
}

const clang::Expr* first_value_of_counter(const clang::ForStmt& loop) {
  if (const auto* assignment = llvm::dyn_cast_or_null<clang::BinaryOperator>(loop.getInit()))
    return assignment->getRHS();
  const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(loop.getInit());
  const auto* counter = declarations ? llvm::dyn_cast<clang::VarDecl>(*declarations->decl_begin()) : nullptr;
  return counter ? counter->getInit() : nullptr;
}

/// Gives the trips of a loop that counts between constants, and 0 for any other statement.
double constant_trips(const clang::Stmt& loop, const clang::ASTContext& context) {
  const auto* counted = llvm::dyn_cast<clang::ForStmt>(&loop);
  const auto* test = counted ? llvm::dyn_cast_or_null<clang::BinaryOperator>(counted->getCond()) : nullptr;
  if (!test || !test->isComparisonOp()) return 0;
  const std::optional<double> first = constant_number(first_value_of_counter(*counted), context);
  const std::optional<double> bound = constant_number(test->getRHS(), context);
  if (!first || !bound) return 0;

  const double distance = std::abs(*bound - *first);
  const auto* update = llvm::dyn_cast_or_null<clang::CompoundAssignOperator>(counted->getInc());
  if (!update) return distance;
  if (update->getOpcode() != clang::BO_AddAssign && update->getOpcode() != clang::BO_SubAssign)
    return std::ceil(std::log2(distance + 1));
  const double step = constant_number(update->getRHS(), context).value_or(0);
  return step == 0 ? 0 : std::ceil(distance / std::abs(step));
}

class OccurrenceCounter {
 public:
  explicit OccurrenceCounter(const TwinPlan& plan) : plan_(plan), paths_(plan) {
    calls_[plan.kernel].copies = 1;
    const std::vector<const clang::FunctionDecl*> functions = callees_first(plan);
    for (const clang::FunctionDecl* function : llvm::reverse(functions)) {
      function_ = function;
      Occurrence body = calls_.lookup(function);
      if (is_in_state_machine()) body.copies *= paths_.through(*function);
      visit(function->getBody(), body);
    }
  }

  Occurrences take() { return std::move(nodes_); }

 private:
  bool is_in_state_machine() const { return plan_.state_machines.contains(function_); }

  void visit(const clang::Stmt* node, Occurrence here, bool is_unrolled = false) {
    const clang::ASTContext& context = function_->getASTContext();
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) {
      if (const clang::FunctionDecl* callee = plan_.catalog.definition_called_by(*call)) {
        Occurrence& body = calls_[callee];
        body = {body.copies + here.copies, std::max(body.loop_depth, here.loop_depth)};
      }
    }
    if (loop_body(node)) ++here.loop_depth;
    if (is_unrolled) here.copies *= std::max(constant_trips(*node, context), 1.0);
    nodes_[node] = here;
    for (const clang::Stmt* child : evaluated_children(node)) {
      visit(child, here, asks_for_full_unrolling(*node));
      if (llvm::isa<clang::CompoundStmt>(node) && !is_in_state_machine()) here.copies *= paths_.through(child, context);
    }
  }

  static bool asks_for_full_unrolling(const clang::Stmt& node) {
    const auto* hinted = llvm::dyn_cast<clang::AttributedStmt>(&node);
    return hinted && llvm::any_of(hinted->getAttrs(), [](const clang::Attr* attribute) {
             if (const auto* hint = llvm::dyn_cast<clang::OpenCLUnrollHintAttr>(attribute))
               return hint->getUnrollHint() == 0;
             const auto* hint = llvm::dyn_cast<clang::LoopHintAttr>(attribute);
             return hint && hint->getOption() == clang::LoopHintAttr::Unroll &&
                    hint->getState() != clang::LoopHintAttr::Disable;
           });
  }

  const TwinPlan& plan_;
  BarrierPaths paths_;
  const clang::FunctionDecl* function_ = nullptr;
  llvm::DenseMap<const clang::FunctionDecl*, Occurrence> calls_;
  Occurrences nodes_;
};

}  // namespace

Occurrences count_occurrences(const TwinPlan& plan) { return OccurrenceCounter(plan).take(); }

// A function reaches more functions than any that it calls.
std::vector<const clang::FunctionDecl*> callees_first(const TwinPlan& plan) {
  llvm::DenseMap<const clang::FunctionDecl*, size_t> reached;
  for (const clang::FunctionDecl* function : plan.functions)
    reached[function] = plan.catalog.reachable_from(function).size();
  std::vector<const clang::FunctionDecl*> functions = plan.functions;
  std::ranges::stable_sort(functions, {}, [&](const clang::FunctionDecl* function) { return reached[function]; });
  return functions;
}

double BarrierPaths::through(const clang::Stmt* node, const clang::ASTContext& context) {
  if (plan_.request.barrier_workaround != BarrierWorkaround::reconvergence || !waits_.finds_in(node)) return 1;
  // The first answer stands only while the node is being counted, and ends a recursion.
  if (const auto [known, is_new] = answers_.try_emplace(node, 1); !is_new) return known->second;
  const double paths = count(*node, context);
  return answers_[node] = paths;
}

// The barriers of a state machine are one and the same. Each of its other waits is an arm of a switch.
double BarrierPaths::through(const clang::FunctionDecl& function) {
  const clang::ASTContext& context = function.getASTContext();
  if (!plan_.state_machines.contains(&function)) return through(function.getBody(), context);
  if (plan_.request.barrier_workaround != BarrierWorkaround::reconvergence) return 1;
  double paths = 1;
  for_each_node(function.getBody(), [&](const clang::Stmt* node) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
    if (call && !is_barrier(*call) && waits_.finds_in(call)) paths += through(call, context);
  });
  return paths;
}

double BarrierPaths::count(const clang::Stmt& node, const clang::ASTContext& context) {
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(&node)) return through_branch(*branch, context);
  if (loop_body(&node)) return through_loop(node, context);
  if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(&node)) {
    double paths = 1;
    for (const clang::Stmt* arm : evaluated_children(choice->getBody()))
      paths += waits_.finds_in(arm) ? through(arm, context) : 0;
    return paths;
  }
  const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
  const clang::FunctionDecl* callee = call ? plan_.catalog.definition_called_by(*call) : nullptr;
  double paths = callee ? through(*callee) : 1;
  for (const clang::Stmt* child : evaluated_children(&node)) paths *= through(child, context);
  return paths;
}

double BarrierPaths::through_branch(const clang::IfStmt& branch, const clang::ASTContext& context) {
  if (bool holds = false; branch.getCond()->EvaluateAsBooleanCondition(holds, context))
    return through(holds ? branch.getThen() : branch.getElse(), context);
  if (!waits_.finds_in(branch.getThen()) && !waits_.finds_in(branch.getElse()))
    return through(branch.getCond(), context);
  return through(branch.getCond(), context) * (through(branch.getThen(), context) + through(branch.getElse(), context));
}

// A loop with constant trips may be unrolled. Any other may make no trip, and a jump may go round its barriers too.
double BarrierPaths::through_loop(const clang::Stmt& loop, const clang::ASTContext& context) {
  constexpr double kMostUnrolledTrips = 8;
  const clang::Stmt* body = loop_body(&loop);
  const clang::Expr* condition = loop_condition(&loop);
  const double paths = through(body, context);
  if (bool holds = true; condition && condition->EvaluateAsBooleanCondition(holds, context) && !holds) return paths;
  const double trips = constant_trips(loop, context);
  if (trips == 0) return paths + 1;
  if (trips > kMostUnrolledTrips) return paths;
  const bool continues = any_node(body, [](const clang::Stmt* node) { return llvm::isa<clang::ContinueStmt>(node); });
  return std::pow(continues ? paths + 1 : paths, trips);
}

}  // namespace clvet::compiler
