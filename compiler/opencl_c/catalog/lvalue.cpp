#include "compiler/opencl_c/catalog/lvalue.hpp"

#include <clang/AST/RecordLayout.h>

namespace clvet::compiler {
namespace {

/// Gives the array that a pointer expression decayed from, if it did so directly.
const clang::Expr* decayed_array(const clang::Expr* pointer) {
  const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(pointer->IgnoreParens());
  return cast && cast->getCastKind() == clang::CK_ArrayToPointerDecay ? cast->getSubExpr()->IgnoreParens() : nullptr;
}

uint64_t natural_alignment(clang::QualType type, const clang::ASTContext& context) {
  return type->isIncompleteType() && !type->isArrayType() ? 1 : context.getTypeAlignInChars(type).getQuantity();
}

std::string array_name(const clang::Expr* array) {
  array = array->IgnoreParenImpCasts();
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(array)) return member->getMemberDecl()->getNameAsString();
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(array)) return name->getDecl()->getNameAsString();
  const clang::Expr* outer = pointer_of(array);
  return outer ? array_name(outer) + "[...]" : "(unnamed)";
}

bool is_open_array(const clang::Expr* array, uint64_t length) {
  const auto* member = llvm::dyn_cast<clang::MemberExpr>(array);
  const auto* field = member ? llvm::dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  if (!field || length > 1) return false;
  const clang::RecordDecl* record = field->getParent();
  return record->isUnion() || field->getFieldIndex() + 1 == std::distance(record->field_begin(), record->field_end());
}

bool is_first_row(const clang::Expr* array) {
  const auto* row = llvm::dyn_cast<clang::ArraySubscriptExpr>(array);
  const auto* number = row ? llvm::dyn_cast<clang::IntegerLiteral>(row->getIdx()->IgnoreParenImpCasts()) : nullptr;
  return number && number->getValue().isZero();
}

}  // namespace

llvm::SmallVector<InnerSubscript, 2> inner_subscripts_of(const clang::Expr* lvalue) {
  llvm::SmallVector<InnerSubscript, 2> found;
  while (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(enclosing_lvalue(lvalue))) {
    lvalue = decayed_array(subscript->getBase());
    if (!lvalue || !(llvm::isa<clang::MemberExpr>(lvalue) || pointer_of(lvalue))) break;
    const auto* type = llvm::dyn_cast<clang::ConstantArrayType>(lvalue->getType()->getAsArrayTypeUnsafe());
    const uint64_t length = type ? type->getSize().getZExtValue() : 0;
    if (length == 0 || is_open_array(lvalue, length) || is_first_row(lvalue)) continue;
    found.push_back({subscript->getIdx(), length, array_name(lvalue)});
  }
  return found;
}

bool is_vector_subscript(const clang::Expr* expression) {
  const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(expression);
  return subscript && subscript->getBase()->getType()->isVectorType();
}

const clang::Expr* enclosing_lvalue(const clang::Expr* lvalue) {
  lvalue = lvalue->IgnoreParens();
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(lvalue); member && !member->isArrow()) {
    return enclosing_lvalue(member->getBase());
  }
  if (const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(lvalue); lanes && !lanes->isArrow()) {
    return enclosing_lvalue(lanes->getBase());
  }
  if (is_vector_subscript(lvalue)) return enclosing_lvalue(llvm::cast<clang::ArraySubscriptExpr>(lvalue)->getBase());
  return lvalue;
}

const clang::Expr* pointer_of(const clang::Expr* lvalue) {
  const clang::Expr* base = nullptr;
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(lvalue)) base = member->getBase();
  if (const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(lvalue)) base = lanes->getBase();
  if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(lvalue)) base = subscript->getBase();
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(lvalue);
      unary && unary->getOpcode() == clang::UO_Deref) {
    base = unary->getSubExpr();
  }
  return base && base->getType()->isPointerType() ? base : nullptr;
}

const clang::VarDecl* variable_holding(const clang::Expr* lvalue) {
  lvalue = enclosing_lvalue(lvalue);
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(lvalue)) {
    return llvm::dyn_cast<clang::VarDecl>(name->getDecl());
  }
  const clang::Expr* pointer = pointer_of(lvalue);
  const clang::Expr* array = pointer ? decayed_array(pointer) : nullptr;
  return array ? variable_holding(array) : nullptr;
}

const clang::Expr* temporary_holding(const clang::Expr* lvalue) {
  lvalue = enclosing_lvalue(lvalue);
  if (const clang::Expr* pointer = pointer_of(lvalue)) {
    const clang::Expr* array = decayed_array(pointer);
    return array ? temporary_holding(array) : nullptr;
  }
  return llvm::isa<clang::DeclRefExpr>(lvalue) ? nullptr : lvalue;
}

bool can_name_memory(clang::QualType type) {
  if (const clang::ArrayType* array = type->getAsArrayTypeUnsafe()) return can_name_memory(array->getElementType());
  if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    return llvm::any_of(record->fields(),
                        [](const clang::FieldDecl* field) { return can_name_memory(field->getType()); });
  }
  return type->isPointerType() || type->isImageType() || type->isBlockPointerType();
}

Swizzle swizzle_of(const clang::Expr* lvalue) {
  lvalue = lvalue->IgnoreParens();
  const auto* selection = llvm::dyn_cast<clang::ExtVectorElementExpr>(lvalue);
  if (!selection) return {lvalue, {}};
  Swizzle result{selection->getBase()->IgnoreParens(), {}};
  selection->getEncodedElementAccess(result.lanes);
  if (selection->isArrow()) return result;
  const Swizzle inner = swizzle_of(selection->getBase());
  if (inner.lanes.empty()) return result;
  result.vector = inner.vector;
  // The `.hi` of three lanes names a fourth.
  for (uint32_t& lane : result.lanes) lane = inner.lanes[std::min<size_t>(lane, inner.lanes.size() - 1)];
  return result;
}

uint32_t alignment_of(const clang::Expr* lvalue, const clang::ASTContext& context) {
  lvalue = lvalue->IgnoreParens();
  uint64_t alignment = natural_alignment(lvalue->getType(), context);
  if (const auto* selection = llvm::dyn_cast<clang::ExtVectorElementExpr>(lvalue)) {
    const auto* vector = lvalue->getType()->getAs<clang::VectorType>();
    if (vector) alignment = natural_alignment(vector->getElementType(), context);
    return selection->isArrow() ? alignment
                                : std::min<uint64_t>(alignment, alignment_of(selection->getBase(), context));
  }
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(lvalue)) {
    const clang::Expr* base = member->getBase();
    const uint64_t outer =
        member->isArrow() ? natural_alignment(base->getType()->getPointeeType(), context) : alignment_of(base, context);
    const uint64_t offset = context.getFieldOffset(member->getMemberDecl()) / context.getCharWidth();
    return std::min(alignment, llvm::MinAlign(outer, offset));
  }
  const clang::Expr* pointer = pointer_of(lvalue);
  const clang::Expr* array = pointer ? decayed_array(pointer) : nullptr;
  return array ? std::min<uint64_t>(alignment, alignment_of(array, context)) : alignment;
}

}  // namespace clvet::compiler
