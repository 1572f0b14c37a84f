// Returns, barrier counts, events and divisions.
#include <fmt/format.h>

#include <utility>

#include "compiler/catalog/builtins.hpp"
#include "compiler/rewrite/function_rewriter.hpp"
#include "compiler/rewrite/tree.hpp"

namespace clvet::compiler {
namespace {

// An event's key is its variable's position in the source, with room below for the index into an array.
constexpr uint32_t kEventsPerVariable = 256;

}  // namespace

FunctionRewriter::Rewritten FunctionRewriter::rewrite_return(const clang::ReturnStmt& statement) {
  const clang::Expr* value = statement.getRetValue();
  const bool returns_pointer = value && function_.getReturnType()->isPointerType();
  const bool ends_copies = plan_.tracks_copies && &function_ == plan_.kernel;
  if (!returns_pointer && !votes() && !ends_copies) return std::nullopt;

  std::string result;
  if (value) result = returns_pointer ? passing_object(*value, result_type(), "__clv->returned") : render(value);
  if (votes()) {
    const char* keep = function_.getReturnType()->isVoidType() ? "" : "__clv_result = ";
    return fmt::format("{{ {}{}; __clv_place = __CLV_FUNCTION_END; goto __clv_meet; }}\n", keep, result);
  }
  if (ends_copies) return fmt::format("{{ {}; __clv_report_pending_copies(__clv); return; }}\n", result);
  return fmt::format("return {};\n", result);
}

// Spelt as the type of a call, at the top of the body, where the parameters' names cannot be hidden.
std::string FunctionRewriter::result_type() {
  if (declarations_.find("__clv_result_type") == std::string::npos) {
    std::vector<std::string> names;
    for (const clang::ParmVarDecl* parameter : function_.parameters()) names.push_back(parameter->getNameAsString());
    declarations_ += fmt::format("typedef __typeof__({}({})) __clv_result_type;\n", function_.getNameAsString(),
                                 fmt::join(names, ", "));
  }
  return "__clv_result_type";
}

std::string FunctionRewriter::epilogue() const {
  std::string code = votes() ? end_of_round() : "";
  if (plan_.tracks_copies && &function_ == plan_.kernel) code += "__clv_report_pending_copies(__clv);\n";
  return code;
}

std::string FunctionRewriter::tick(const clang::CallExpr& barrier) {
  return fmt::format("__clv_tick(__clv, {0}, (({1}) & CLK_LOCAL_MEM_FENCE) != 0, (({1}) & CLK_GLOBAL_MEM_FENCE) != 0)",
                     plan_.slot_of(barrier, context_), render(barrier.getArg(0)));
}

std::string FunctionRewriter::event_key(const EventPlace& place) {
  if (!place.variable || !plan_.events.traceable) return "__CLV_ANY_EVENT";
  const uint32_t first = (source_.position_of(place.variable->getLocation()) + 1) * kEventsPerVariable + place.element;
  return place.index ? fmt::format("({}u + (uint)({}))", first, render(place.index)) : fmt::format("{}u", first);
}

std::string FunctionRewriter::event_of_copy(const clang::CallExpr& copy, std::string& setup) {
  const clang::Expr* given = copy.getArg(copy.getNumArgs() - 1);
  const bool starts_event = llvm::isa<clang::IntegerLiteral>(given->IgnoreParenCasts());
  if (plan_.events.discarded.contains(&copy))
    return starts_event ? "__CLV_LOST_EVENT" : event_key(event_place_of(given));
  std::string key = event_key(plan_.events.results.lookup(&copy));
  if (starts_event && plan_.events.traceable) setup += fmt::format("__clv_overwrite_event(__clv, {}); ", key);
  return key;
}

std::string FunctionRewriter::rewrite_wait(const clang::CallExpr& wait) {
  const std::string count = render(wait.getArg(0));
  const std::string list = render(wait.getArg(1));
  return fmt::format("({{ int {0} = {1}; wait_group_events({0}, {2}); __clv_end_copies(__clv, {3}, {0}); }})",
                     fresh("n"), count, list, event_key(first_event_of(wait.getArg(1))));
}

const clang::BinaryOperator* FunctionRewriter::division_by(const clang::Stmt* node) const {
  if (!plan_.request.deep.division) return nullptr;
  const auto* division = llvm::dyn_cast_or_null<clang::BinaryOperator>(parents_.getParent(node));
  if (!division || division->getRHS() != node) return nullptr;
  const clang::BinaryOperatorKind kind = division->getOpcode();
  if (kind != clang::BO_Div && kind != clang::BO_Rem && kind != clang::BO_DivAssign && kind != clang::BO_RemAssign)
    return nullptr;
  const clang::Expr* divisor = division->getRHS();
  if (!divisor->getType()->hasIntegerRepresentation() || !division->getType()->hasIntegerRepresentation())
    return nullptr;
  if (number_type_name(divisor->getType(), context_).empty() || divisor->isEvaluatable(context_)) return nullptr;
  // The size of the range is never zero.
  const auto* call = llvm::dyn_cast<clang::CallExpr>(divisor->IgnoreParenCasts());
  const std::string name = call ? callee_name(*call) : "";
  return name == "get_global_size" || name == "get_local_size" || name == "get_num_groups" ? nullptr : division;
}

// The division goes ahead with 1, since on some CPU devices a zero would end the process.
std::string FunctionRewriter::rewrite_divisor(const clang::BinaryOperator& division) {
  const clang::Expr* divisor = division.getRHS();
  const clang::Stmt* outer = std::exchange(divisor_, divisor);
  const std::string code = render(divisor);
  divisor_ = outer;
  const std::string type = value_type(*divisor);
  // It is a function of its own because the user may have a variable called "any".
  plan_.helpers.insert(
      fmt::format("__CLV_INLINE bool __clv_has_zero_{0}({0} value) {{ return {1}(value == ({0})0); }}\n", type,
                  divisor->getType()->isVectorType() ? "any" : ""));
  return fmt::format(
      "({{ {0} {1} = {2}; if (__clv_unlikely(__clv_has_zero_{0}({1}))) {{ "
      "__clv_report(__clv, {3}, __CLV_KIND_DIVISION_BY_ZERO, 0, 0, 0); {1} = {1} == ({0})0 ? ({0})1 : {1}; }} {1}; }})",
      type, fresh("d"), code, plan_.slot_of(division, context_));
}

}  // namespace clvet::compiler
