// Describes Clang's types, as far as the summary tells them apart.
#pragma once

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/algebra/state.hpp"

namespace clvet::compiler {

/// A shape describes a scalar or vector type. Samplers count as integers and images as pointers. Integers of odd
/// widths, such as `long long` with its 128 bits, are `other`, so their values are not followed.
struct Shape {
  enum class Kind : uint8_t { integer, floating, pointer, other };

  Kind kind = Kind::other;
  IntType type;  // For a float, this is the integer type whose range it holds exactly.
  uint8_t lane_size = 0;
  uint32_t lanes = 1;
  bool is_vector = false;

  bool is_integer() const { return kind == Kind::integer; }
  bool is_floating() const { return kind == Kind::floating; }
  /// Makes an integer, or a float that equals the number.
  Scalar scalar(NodeId number) const;
};

Shape shape_of(clang::QualType type, const clang::ASTContext& context);

/// Visits the first `limit` scalars of a type in order, with the shape and the offset of each. Of a union it takes
/// the first member.
void each_scalar(clang::QualType type, const clang::ASTContext& context, size_t limit,
                 llvm::function_ref<void(const Shape&, uint64_t)> visit);

/// An operand is a value of a known type.
struct Operand {
  Value value;
  Shape shape;

  /// A scalar operand gives itself for every lane. Gives null when nothing is known.
  const Scalar* lane(uint32_t index) const { return scalar_at(value, shape.is_vector ? index * shape.lane_size : 0); }
};

}  // namespace clvet::compiler
