#include "compiler/opencl_c/analysis/tree.hpp"

#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {

llvm::SmallVector<const clang::Stmt*, 4> evaluated_children(const clang::Stmt* node) {
  if (llvm::isa<clang::UnaryExprOrTypeTraitExpr>(node)) return {};
  if (const auto* selection = llvm::dyn_cast<clang::GenericSelectionExpr>(node)) return {selection->getResultExpr()};
  if (const auto* choice = llvm::dyn_cast<clang::ChooseExpr>(node)) return {choice->getChosenSubExpr()};
  llvm::SmallVector<const clang::Stmt*, 4> children;
  for (const clang::Stmt* child : node->children()) {
    if (child) children.push_back(child);
  }
  return children;
}

bool any_node(const clang::Stmt* node, llvm::function_ref<bool(const clang::Stmt*)> test) {
  if (!node) return false;
  return test(node) ||
         llvm::any_of(evaluated_children(node), [&](const clang::Stmt* child) { return any_node(child, test); });
}

void for_each_node(const clang::Stmt* node, llvm::function_ref<void(const clang::Stmt*)> visit) {
  if (!node) return;
  visit(node);
  for (const clang::Stmt* child : evaluated_children(node)) for_each_node(child, visit);
}

const clang::Stmt* loop_body(const clang::Stmt* node) {
  if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(node)) return loop->getBody();
  if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(node)) return loop->getBody();
  const auto* loop = llvm::dyn_cast<clang::DoStmt>(node);
  return loop ? loop->getBody() : nullptr;
}

const clang::Expr* loop_condition(const clang::Stmt* node) {
  if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(node)) return loop->getCond();
  if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(node)) return loop->getCond();
  const auto* loop = llvm::dyn_cast<clang::DoStmt>(node);
  return loop ? loop->getCond() : nullptr;
}

const clang::VarDecl* variable_named(const clang::Expr* expression) {
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenImpCasts());
  return name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

const clang::VarDecl* variable_changed_by(const clang::Stmt* node) {
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node);
  if (binary && binary->isAssignmentOp()) return variable_holding(binary->getLHS());
  const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(node);
  return unary && unary->isIncrementDecrementOp() ? variable_holding(unary->getSubExpr()) : nullptr;
}

const clang::Expr* lvalue_updated_by(const clang::Stmt& node) {
  if (const auto* assignment = llvm::dyn_cast<clang::CompoundAssignOperator>(&node)) return assignment->getLHS();
  const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&node);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

const clang::VarDecl* variable_initialized_by(const clang::Expr& value, const clang::Stmt* statement) {
  const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(statement);
  if (!declarations) return nullptr;
  for (const clang::Decl* declaration : declarations->decls()) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable && variable->getInit() && variable->getInit()->IgnoreParenCasts() == value.IgnoreParenCasts()) {
      return variable;
    }
  }
  return nullptr;
}

const clang::Expr* run_time_initializer(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType();
  return space_of(type) == AddressSpace::private_ && !type->isSamplerT() ? variable.getInit() : nullptr;
}

const clang::Expr* lvalue_loaded_by(const clang::Stmt& node) {
  const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&node);
  return cast && cast->getCastKind() == clang::CK_LValueToRValue ? cast->getSubExpr() : nullptr;
}

bool is_assignable(clang::QualType type) {
  if (type->isArrayType()) return false;
  const auto* record = type->getAs<clang::RecordType>();
  return !record || !record->hasConstFields();
}

const clang::Expr* pointer_as_written(const clang::Expr* pointer) {
  while (const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(pointer)) {
    const clang::CastKind kind = cast->getCastKind();
    if (kind != clang::CK_BitCast && kind != clang::CK_NoOp && kind != clang::CK_AddressSpaceConversion) break;
    pointer = cast->getSubExpr();
  }
  return pointer;
}

const char* space_keyword(AddressSpace space) {
  switch (space) {
    case AddressSpace::global:
      return "__global";
    case AddressSpace::constant:
      return "__constant";
    case AddressSpace::local:
      return "__local";
    case AddressSpace::private_:
      return "__private";
    case AddressSpace::generic:
      break;
  }
  return "";
}

std::string unqualified_type_of(const std::string& expression) { return "__typeof__(((void)0, " + expression + "))"; }

std::string number_type_name(clang::QualType type, const clang::ASTContext& context) {
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    const unsigned lanes = vector->getNumElements();
    const std::string lane = number_type_name(vector->getElementType(), context);
    const bool is_standard =
        type->isExtVectorType() && (lanes == 3 || (lanes > 1 && lanes <= 16 && llvm::isPowerOf2_32(lanes)));
    return is_standard && !lane.empty() ? lane + std::to_string(lanes) : "";
  }
  if (!type->isBuiltinType() || !type->isArithmeticType()) return "";
  if (type->isBooleanType()) return "bool";
  const uint64_t size = size_of(type, context);
  if (size > 8) return "";
  constexpr std::array kFloats = {"", "half", "float", "double"};
  constexpr std::array kIntegers = {"char", "short", "int", "long"};
  if (type->isRealFloatingType()) return kFloats[llvm::Log2_64(size)];
  return std::string(type->isUnsignedIntegerType() ? "u" : "") + kIntegers[llvm::Log2_64(size)];
}

}  // namespace clvet::compiler
