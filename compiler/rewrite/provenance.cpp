// Follows each pointer back to its object. A pointer variable has an object variable beside it; an expression's
// object is code that is valid right after the expression has been evaluated.
#include <fmt/core.h>

#include "common/kernel/twin_abi.hpp"
#include "compiler/catalog/builtins.hpp"
#include "compiler/catalog/describe.hpp"
#include "compiler/catalog/lvalue.hpp"
#include "compiler/rewrite/function_rewriter.hpp"
#include "compiler/rewrite/prelude.hpp"
#include "compiler/rewrite/tree.hpp"

namespace clvet::compiler {
namespace {

constexpr std::string_view kNothing = "__clv_nothing()";
constexpr std::string_view kUnbounded = "__clv_unbounded()";

AddressSpace pointee_space(const clang::Expr& pointer) { return space_of(pointer.getType()->getPointeeType()); }

std::string converted(const std::string& object, AddressSpace from, AddressSpace to) {
  if (from == to || object == kNothing || object == kUnbounded) return object;
  return fmt::format("__clv_converted({}, {}, {})", object, space_keyword(from), space_keyword(to));
}

bool is_null(const clang::Expr& pointer) {
  const auto* literal = llvm::dyn_cast<clang::IntegerLiteral>(pointer.IgnoreParenCasts());
  return literal && literal->getValue().isZero();
}

}  // namespace

std::string FunctionRewriter::object_of(const clang::Expr* value) {
  if (value->getType()->isSamplerT()) return object_of_sampler(value);
  if (is_null(*value)) return std::string(kNothing);
  value = value->IgnoreParens();
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(value)) return object_of_cast(*cast);
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(value)) {
    return unary->getOpcode() == clang::UO_AddrOf ? object_of_lvalue(unary->getSubExpr())
                                                  : object_held_in(unary->getSubExpr());
  }
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(value)) {
    if (binary->isAssignmentOp()) return object_held_in(binary->getLHS());
    const bool from_left = binary->isAdditiveOp() && binary->getLHS()->getType()->isPointerType();
    return object_of(from_left ? binary->getLHS() : binary->getRHS());
  }
  if (llvm::isa<clang::ConditionalOperator>(value)) return holder(value);
  const auto* call = llvm::dyn_cast<clang::CallExpr>(value);
  if (!call || !call->getDirectCallee()) return untraced();
  if (plan_.catalog.definition_of(call->getDirectCallee())) return holder(call);
  if (!callee_name(*call).starts_with("to_")) return untraced();
  return converted(object_of(call->getArg(0)), pointee_space(*call->getArg(0)), pointee_space(*call));
}

std::string FunctionRewriter::object_of_cast(const clang::CastExpr& cast) {
  const clang::Expr* operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue:
      return object_held_in(operand);
    case clang::CK_ArrayToPointerDecay:
      return object_of_lvalue(operand);
    case clang::CK_NullToPointer:
      return std::string(kNothing);
    default:
      if (!operand->getType()->isPointerType()) return untraced();
      return converted(object_of(operand), pointee_space(*operand), pointee_space(cast));
  }
}

std::string FunctionRewriter::object_of_lvalue(const clang::Expr* lvalue) {
  const clang::Expr* whole = enclosing_lvalue(lvalue);
  if (const clang::Expr* pointer = pointer_of(whole)) return object_of(pointer);
  const clang::VarDecl* variable = variable_holding(whole);
  return variable ? object_of_variable(*variable) : unbounded(space_of(whole->getType()));
}

std::string FunctionRewriter::object_of_variable(const clang::VarDecl& variable) {
  const AddressSpace space = space_of(variable.getType());
  const std::optional<uint32_t> number = plan_.object_of(&variable);
  if (!number) return unbounded(space);
  if (space == AddressSpace::local) return holder(&variable);
  const uint64_t size = plan_.catalog.program().variables[plan_.source.objects[*number].index].size;
  if (size == 0) return unbounded(space);
  return fmt::format("__clv_make(__clv_address(&{}), {}, {})", variable.getNameAsString(), size,
                     object_id(*number, space));
}

std::string FunctionRewriter::object_held_in(const clang::Expr* lvalue) {
  const clang::VarDecl* variable = traced_variable(lvalue);
  return variable ? holder(variable) : untraced();
}

std::string FunctionRewriter::object_of_sampler(const clang::Expr* sampler) {
  sampler = sampler->IgnoreParenCasts();
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(sampler)) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable && variable->getType()->isSamplerT()) {
      if (llvm::isa<clang::ParmVarDecl>(variable)) return holder(variable);
      if (variable->getAnyInitializer()) return object_of_sampler(variable->getAnyInitializer());
    }
  }
  clang::Expr::EvalResult bits;
  if (!sampler->getType()->isIntegerType() || !sampler->EvaluateAsInt(bits, context_)) return std::string(kUnbounded);
  return fmt::format("__clv_make(0, {}, __CLV_NO_OBJECT)", bits.Val.getInt().getZExtValue());
}

std::string FunctionRewriter::untraced() {
  plan_.has_untraced_pointers = true;
  return "__clv_untraced()";
}

std::string FunctionRewriter::unbounded(AddressSpace space) {
  plan_.lenient_spaces |= 1U << static_cast<int>(space);
  return std::string(kUnbounded);
}

const std::string& FunctionRewriter::holder(const void* owner) {
  const auto [entry, is_new] = holders_.try_emplace(owner);
  if (is_new) {
    entry->second = fresh("s");
    declarations_ += fmt::format("__clv_object {} = {};\n", entry->second, kNothing);
  }
  return entry->second;
}

// Once its address is taken, a variable can change out of sight.
bool FunctionRewriter::is_traced(const clang::VarDecl& variable) const {
  const clang::QualType type = variable.getType();
  if (type->isImageType()) return llvm::isa<clang::ParmVarDecl>(variable);
  return type->isPointerType() && space_of(type) == AddressSpace::private_ && !plan_.catalog.variable_of(&variable);
}

const clang::VarDecl* FunctionRewriter::traced_variable(const clang::Expr* lvalue) const {
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(lvalue->IgnoreParens());
  const auto* variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  return variable && is_traced(*variable) ? variable : nullptr;
}

// In `p = b + p[7]` the old object is needed until the right side has been evaluated.
std::string FunctionRewriter::passing_object(const clang::Expr& pointer, const std::string& type,
                                             const std::string& to) {
  const std::string code = render(&pointer);
  const std::string object = object_of(&pointer);
  // A compound literal would not outlive a statement expression around it.
  if (object == kUnbounded) return fmt::format("({} = {}, {})", to, object, code);
  return fmt::format("({{ {0} {1} = {2}; {3} = {4}; {1}; }})", type, fresh("p"), code, to, object);
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite_pointer(const clang::Expr& expression) {
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&expression)) {
    const std::string type = value_type(*choice);
    const std::string condition = render(choice->getCond());
    const std::string if_true = passing_object(*choice->getTrueExpr(), type, holder(choice));
    return fmt::format("({} ? {} : {})", condition, if_true,
                       passing_object(*choice->getFalseExpr(), type, holder(choice)));
  }
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression);
      binary && binary->getOpcode() == clang::BO_Assign) {
    const clang::VarDecl* variable = traced_variable(binary->getLHS());
    if (!variable) return std::nullopt;
    const std::string value = passing_object(*binary->getRHS(), value_type(*binary->getLHS()), holder(variable));
    return fmt::format("({} = {})", variable->getNameAsString(), value);
  }
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression);
      unary && unary->getOpcode() == clang::UO_AddrOf) {
    return rewrite_escape(*unary, *unary->getSubExpr());
  }
  const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&expression);
  if (!cast || cast->getCastKind() != clang::CK_ArrayToPointerDecay) return std::nullopt;
  if (llvm::isa_and_nonnull<clang::ArraySubscriptExpr>(parents_.getParent(cast))) return std::nullopt;
  return rewrite_escape(*cast, *cast->getSubExpr());
}

// A variable whose address is taken may be looked up later.
FunctionRewriter::Rewritten FunctionRewriter::rewrite_escape(const clang::Expr& pointer, const clang::Expr& lvalue) {
  if (!plan_.source.looks_up_pointers || context_.getBaseElementType(lvalue.getType())->isOpenCLSpecificType())
    return std::nullopt;
  const clang::VarDecl* variable = variable_holding(&lvalue);
  const AddressSpace space = pointee_space(pointer);
  if (!variable) {
    if (!pointer_of(enclosing_lvalue(&lvalue))) unbounded(space);
    return std::nullopt;
  }
  const std::optional<uint32_t> number = plan_.object_of(variable);
  if (!number || space == AddressSpace::local) return std::nullopt;
  // Another work-item can be handed the address of a table without having taken it.
  if (space != AddressSpace::private_) unbounded(space);
  return fmt::format("(__clv->known[{}] = {}, {})", *number, object_of_variable(*variable), render_children(&pointer));
}

std::string FunctionRewriter::introduce_local(const clang::VarDecl& variable) {
  const std::optional<uint32_t> number = plan_.object_of(&variable);
  if (!number) return "";
  const std::string object =
      fmt::format("__clv_make(__clv_address(&{}), {}, {})", variable.getNameAsString(),
                  size_of(variable.getType(), context_), object_id(*number, AddressSpace::local));
  return introduce_object(plan_, *number, AddressSpace::local, holder(&variable), object);
}

}  // namespace clvet::compiler
