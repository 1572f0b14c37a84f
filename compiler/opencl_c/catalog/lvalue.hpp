// Takes apart expressions that name memory.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/SmallVector.h>
#include <string>

namespace clvet::compiler {

/// Gives what an lvalue is part of: the `p[i]` of `p[i].a.x`, the `v` of `v[j]` for a vector, or else the lvalue
/// itself.
const clang::Expr* enclosing_lvalue(const clang::Expr* lvalue);

/// Gives the `p` of `*p`, `p[i]` and `p->a`, and null for an lvalue that is not reached directly through a pointer.
const clang::Expr* pointer_of(const clang::Expr* lvalue);

/// Gives the variable that an lvalue is, or is a member, lane or element of, and null when a pointer lies between.
const clang::VarDecl* variable_holding(const clang::Expr* lvalue);

/// Gives the unnamed object that an lvalue is part of, such as the call in `pair(i).v[k]` or a compound literal. It
/// gives null when a variable or a pointer leads there.
const clang::Expr* temporary_holding(const clang::Expr* lvalue);

/// Says whether a value of this type is a pointer, an image or a block, or holds one.
bool can_name_memory(clang::QualType type);

bool is_vector_subscript(const clang::Expr* expression);

/// Describes a subscript of an array that is only a part of its object: a member, or one dimension of several.
struct InnerSubscript {
  const clang::Expr* index = nullptr;
  uint64_t length = 0;
  std::string array;  // such as "near" or "tile[...]"
};
/// Leaves out open arrays, and `tile[0][i]`, which walks all rows on purpose.
llvm::SmallVector<InnerSubscript, 2> inner_subscripts_of(const clang::Expr* lvalue);

/// Describes a selection of lanes such as `v.hi.xz`, or a whole lvalue.
struct Swizzle {
  const clang::Expr* vector = nullptr;  // the lvalue below all selections
  /// The lanes are in the order selected, and a whole lvalue has none.
  llvm::SmallVector<uint32_t, 4> lanes;
};
Swizzle swizzle_of(const clang::Expr* lvalue);

/// Gives what the compiler assumes of the lvalue's address. Members of packed structures have less than their type.
uint32_t alignment_of(const clang::Expr* lvalue, const clang::ASTContext& context);

}  // namespace clvet::compiler
