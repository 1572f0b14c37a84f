#include "compiler/opencl_c/rewrite/provenance.hpp"

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/rewrite/kernel_entry.hpp"

namespace clvet::compiler {
namespace {

constexpr const char* kNothing = "__clv_nothing()";
constexpr const char* kUnbounded = "__clv_unbounded()";

AddressSpace pointee_space(const clang::Expr& pointer) { return space_of(pointer.getType()->getPointeeType()); }

Code converted(const Code& object, AddressSpace from, AddressSpace to) {
  if (from == to || object == kNothing || object == kUnbounded) return object;
  return call_to("__clv_converted", {object, space_keyword(from), space_keyword(to)});
}

bool is_null(const clang::Expr& pointer) {
  const auto* literal = llvm::dyn_cast<clang::IntegerLiteral>(pointer.IgnoreParenCasts());
  return literal && literal->getValue().isZero();
}

}  // namespace

Code Provenance::object_of(const clang::Expr* value) {
  if (value->getType()->isSamplerT()) return object_of_sampler(value);
  if (is_null(*value)) return kNothing;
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
  if (llvm::isa<clang::ConditionalOperator>(value)) return object_variable(*value);
  const auto* call = llvm::dyn_cast<clang::CallExpr>(value);
  if (!call || !call->getDirectCallee()) return untraced();
  if (plan_.catalog.definition_of(call->getDirectCallee())) return object_variable(*call);
  if (!callee_name(*call).starts_with("to_")) return untraced();
  return converted(object_of(call->getArg(0)), pointee_space(*call->getArg(0)), pointee_space(*call));
}

Code Provenance::object_of_cast(const clang::CastExpr& cast) {
  const clang::Expr* operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue:
      return object_held_in(operand);
    case clang::CK_ArrayToPointerDecay:
      return object_of_lvalue(operand);
    case clang::CK_NullToPointer:
      return kNothing;
    default:
      if (!operand->getType()->isPointerType()) return untraced();
      return converted(object_of(operand), pointee_space(*operand), pointee_space(cast));
  }
}

Code Provenance::object_of_lvalue(const clang::Expr* lvalue) {
  const clang::Expr* whole = enclosing_lvalue(lvalue);
  if (const clang::Expr* pointer = pointer_of(whole)) return object_of(pointer);
  const clang::VarDecl* variable = variable_holding(whole);
  if (variable) return object_of_variable(*variable);
  return is_held(*whole) ? object_of_temporary(*whole) : unbounded(space_of(whole->getType()));
}

// A string must stay a literal for printf, so only one that is subscripted on the spot is held.
bool Provenance::is_held(const clang::Expr& temporary) const {
  if (!plan_.catalog.variable_of_temporary(&temporary)) return false;
  if (!llvm::isa<clang::StringLiteral>(temporary)) return space_of(temporary.getType()) == AddressSpace::private_;
  const clang::Stmt* user = rewriter_.parents().getParentIgnoreParenImpCasts(const_cast<clang::Expr*>(&temporary));
  return llvm::isa_and_nonnull<clang::ArraySubscriptExpr>(user);
}

// The type of a temporary may have no name at the top of the function, so bytes hold it.
Code Provenance::holder_of(const clang::Expr& temporary) {
  const auto [entry, is_new] = holders_.try_emplace(&temporary);
  if (!is_new) return entry->second;
  entry->second = rewriter_.fresh_name("h");
  const TypeInfo type = describe_type(temporary.getType(), rewriter_.context());
  if (llvm::isa<clang::StringLiteral>(temporary)) {
    rewriter_.declare(declaration("__constant char*", entry->second, rewriter_.source().text(&temporary)) + "\n");
  } else {
    rewriter_.declare(fill_in("uchar $name[$size] __attribute__((aligned($alignment)));\n",
                              {{"name", entry->second}, {"size", type.size}, {"alignment", type.alignment}}));
  }
  return entry->second;
}

Code Provenance::object_of_temporary(const clang::Expr& temporary) {
  const uint32_t number = *plan_.catalog.variable_of_temporary(&temporary);
  const Variable& described = plan_.catalog.program().variables[number];
  return call_to("__clv_make", {call_to("__clv_address", {holder_of(temporary)}), described.size,
                                object_id(plan_.object_of_numbered(number), described.space)});
}

Code Provenance::object_of_variable(const clang::VarDecl& variable) {
  const AddressSpace space = space_of(variable.getType());
  const std::optional<uint32_t> number = plan_.object_of(&variable);
  if (!number) return unbounded(space);
  if (space == AddressSpace::local) return object_variable(variable);
  const uint64_t size = plan_.catalog.program().variables[plan_.source.objects[*number].index].size;
  if (size == 0) return unbounded(space);
  return call_to("__clv_make", {"__clv_address(&" + variable.getNameAsString() + ")", size, object_id(*number, space)});
}

Code Provenance::object_held_in(const clang::Expr* lvalue) {
  const clang::VarDecl* variable = traced_variable(lvalue);
  return variable ? object_variable(*variable) : untraced();
}

Code Provenance::object_of_sampler(const clang::Expr* sampler) {
  sampler = sampler->IgnoreParenCasts();
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(sampler)) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable && variable->getType()->isSamplerT()) {
      if (llvm::isa<clang::ParmVarDecl>(variable)) return object_variable(*variable);
      if (variable->getAnyInitializer()) return object_of_sampler(variable->getAnyInitializer());
    }
  }
  clang::Expr::EvalResult bits;
  if (!sampler->getType()->isIntegerType() || !sampler->EvaluateAsInt(bits, rewriter_.context())) return kUnbounded;
  return call_to("__clv_make", {0, bits.Val.getInt().getZExtValue(), "__CLV_NO_OBJECT"});
}

Code Provenance::untraced() {
  plan_.has_untraced_pointers = true;
  return "__clv_untraced()";
}

Code Provenance::unbounded(AddressSpace space) {
  allow_unknown_addresses(space);
  return kUnbounded;
}

// Once its address is taken, a variable can change out of sight.
bool Provenance::is_traced(const clang::VarDecl& variable) const {
  const clang::QualType type = variable.getType();
  if (type->isImageType()) return llvm::isa<clang::ParmVarDecl>(variable);
  return type->isPointerType() && space_of(type) == AddressSpace::private_ && !plan_.catalog.variable_of(&variable);
}

const clang::VarDecl* Provenance::traced_variable(const clang::Expr* lvalue) const {
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(lvalue->IgnoreParens());
  const auto* variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  return variable && is_traced(*variable) ? variable : nullptr;
}

bool carries_object(clang::QualType type) { return type->isPointerType() || type->isImageType() || type->isSamplerT(); }

Code Provenance::object_variable(const clang::VarDecl& owner) {
  const auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(&owner);
  return parameter ? parameter_object_name(parameter->getFunctionScopeIndex()) : declared_object_variable(&owner);
}

Code Provenance::declared_object_variable(const void* owner) {
  const auto [entry, is_new] = object_variables_.try_emplace(owner);
  if (is_new) {
    entry->second = rewriter_.fresh_name("s");
    rewriter_.declare(declaration("__clv_object", entry->second, kNothing) + "\n");
  }
  return entry->second;
}

// In `p = b + p[7]` the old object is needed until the right side has been evaluated.
Code Provenance::render_with_object(const clang::Expr& pointer, const Code& type, const Code& destination) {
  const Code value = rewriter_.render(&pointer);
  const Code object = object_of(&pointer);
  const Code update = destination + " = " + object;
  // A string must stay a literal for printf.
  if (object == kUnbounded) return fill_in("($update, $value)", {{"update", update}, {"value", value}});
  const Code result = rewriter_.fresh_name("p");
  return statement_expression(declaration(type, result, value) + update + "; ", result);
}

Code Provenance::render_result(const clang::ReturnStmt& statement) {
  const clang::Expr* value = statement.getRetValue();
  if (!value) return "";
  if (!rewriter_.function().getReturnType()->isPointerType()) return rewriter_.render(value);
  return render_with_object(*value, rewriter_.result_type(), "__clv->returned");
}

}  // namespace clvet::compiler
