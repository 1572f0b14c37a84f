#include "compiler/opencl_c/catalog/constructs.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

bool is_plain_statement(const clang::Stmt& node) {
  using namespace clang;
  return llvm::isa<NullStmt, CompoundStmt, IfStmt, SwitchStmt, CaseStmt, DefaultStmt, ForStmt, WhileStmt, DoStmt,
                   BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, LabelStmt, AttributedStmt>(node);
}

bool is_plain_expression(const clang::Stmt& node) {
  using namespace clang;
  const bool is_leaf =
      llvm::isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral, PredefinedExpr, CXXBoolLiteralExpr,
                DeclRefExpr, OffsetOfExpr, TypeTraitExpr, SourceLocExpr, OpaqueValueExpr>(node);
  const bool is_initializer =
      llvm::isa<InitListExpr, ImplicitValueInitExpr, DesignatedInitUpdateExpr, NoInitExpr, CompoundLiteralExpr>(node);
  const bool is_wrapper = llvm::isa<ParenExpr, FullExpr, MaterializeTemporaryExpr, StmtExpr>(node);
  const bool is_operation =
      llvm::isa<BinaryOperator, AbstractConditionalOperator, ImplicitCastExpr, CStyleCastExpr, ArraySubscriptExpr,
                ExtVectorElementExpr, CallExpr, AsTypeExpr, ConvertVectorExpr, ShuffleVectorExpr>(node);
  return is_leaf || is_initializer || is_wrapper || is_operation;
}

// A cleanup function is called where the tree shows no call.
bool is_plain_declaration(const clang::Decl* declaration) {
  if (const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(declaration)) {
    return !alias->getUnderlyingType()->isVariablyModifiedType();
  }
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
  return !variable || (!variable->hasAttr<clang::CleanupAttr>() && !variable->getType()->isVariablyModifiedType());
}

// Assembly that is given nothing but numbers has no way to name a buffer.
bool is_number_operand(const clang::Stmt* operand) {
  const auto* value = llvm::cast<clang::Expr>(operand);
  const bool in_memory = value->isLValue() && pointer_of(enclosing_lvalue(value)) != nullptr;
  return !in_memory && !can_name_memory(value->IgnoreParenCasts()->getType()) && !can_name_memory(value->getType());
}

}  // namespace

bool is_understood(const clang::Stmt& node) {
  const auto* expression = llvm::dyn_cast<clang::Expr>(&node);
  if (expression && expression->getType()->isVariablyModifiedType()) return false;
  if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&node)) {
    return llvm::all_of(declarations->decls(), is_plain_declaration);
  }
  if (const auto* query = llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&node)) {
    return !query->getTypeOfArgument()->isVariablyModifiedType();
  }
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&node)) {
    return unary->getOpcode() != clang::UO_Real && unary->getOpcode() != clang::UO_Imag;
  }
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&node)) return !member->refersToBitField();
  if (llvm::isa<clang::AsmStmt>(node)) return llvm::all_of(node.children(), is_number_operand);
  return is_plain_statement(node) || is_plain_expression(node);
}

OperandUse use_of_lvalue_operand(const clang::Stmt& node) {
  using namespace clang;
  if (llvm::isa<AsTypeExpr, ConvertVectorExpr, ShuffleVectorExpr, CallExpr>(node)) return OperandUse::read;
  bool is_modelled = llvm::isa<ParenExpr, MemberExpr, ExtVectorElementExpr, ArraySubscriptExpr>(node);
  if (const auto* cast = llvm::dyn_cast<ImplicitCastExpr>(&node)) {
    is_modelled = cast->getCastKind() == CK_LValueToRValue || cast->getCastKind() == CK_ArrayToPointerDecay;
  } else if (const auto* unary = llvm::dyn_cast<UnaryOperator>(&node)) {
    const UnaryOperatorKind op = unary->getOpcode();
    is_modelled = unary->isIncrementDecrementOp() || op == UO_AddrOf || op == UO_Extension;
  } else if (const auto* binary = llvm::dyn_cast<BinaryOperator>(&node)) {
    is_modelled = binary->isAssignmentOp();
  }
  return is_modelled ? OperandUse::modelled : OperandUse::unknown;
}

std::string describe_opaque(const clang::Stmt& node) {
  if (llvm::isa<clang::AsmStmt>(node)) return "inline assembly";
  if (llvm::isa<clang::BlockExpr>(node)) return "a block";
  if (llvm::isa<clang::AtomicExpr>(node)) return "a compiler built-in";
  if (llvm::isa<clang::DeclStmt>(node)) return "a declaration with a cleanup function or a variable length";
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&node)) {
    return call->getDirectCallee() ? "the call to " + callee_name(*call) : "an indirect call";
  }
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&node)) {
    return "the use of " + name->getDecl()->getNameAsString();
  }
  const auto* member = llvm::dyn_cast<clang::MemberExpr>(&node);
  if (member && member->refersToBitField()) return "a bit-field";
  return std::string("an unusual construct (Clang's ") + node.getStmtClassName() + ")";
}

}  // namespace clvet::compiler
