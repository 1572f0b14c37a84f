// Follows each pointer back to the object that it came from. A pointer variable has an object variable beside it, which
// passes/provenance_propagation.cpp keeps up to date.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {

/// Says whether values of this type have an object that travels beside them.
bool carries_object(clang::QualType type);

class Provenance {
 public:
  Provenance(TwinPlan& plan, Rewriter& rewriter) : plan_(plan), rewriter_(rewriter) {}

  /// Each of these gives code that is valid right after its argument has been evaluated.
  Code object_of(const clang::Expr* value);
  Code object_of_lvalue(const clang::Expr* lvalue);
  Code object_of_variable(const clang::VarDecl& variable);

  /// Says whether the twin keeps a temporary, such as an array in a function's result, in a variable of its own.
  bool is_held(const clang::Expr& temporary) const;
  /// Names that variable, which points to the temporary or holds its bytes. The first use declares it.
  Code holder_of(const clang::Expr& temporary);

  /// Says whether the variable has an object variable that is always up to date.
  bool is_traced(const clang::VarDecl& variable) const;
  /// Gives null unless the lvalue names such a variable.
  const clang::VarDecl* traced_variable(const clang::Expr* lvalue) const;
  /// Names the variable that holds the object of a variable, a call or a conditional. The first use declares it.
  Code object_variable(const clang::VarDecl& owner);
  Code object_variable(const clang::Expr& owner) { return declared_object_variable(&owner); }

  /// Renders a pointer so that evaluating it also stores its object in `destination`.
  Code render_with_object(const clang::Expr& pointer, const Code& type, const Code& destination);
  /// Renders what a statement returns, so that the caller finds the object of a pointer.
  Code render_result(const clang::ReturnStmt& statement);

  /// Notes that the space holds memory that a look-up cannot find, so that an unknown address there is no error.
  void allow_unknown_addresses(AddressSpace space) { plan_.lenient_spaces |= 1U << static_cast<int>(space); }

 private:
  Code object_of_cast(const clang::CastExpr& cast);
  Code object_of_temporary(const clang::Expr& temporary);
  Code object_held_in(const clang::Expr* lvalue);
  Code object_of_sampler(const clang::Expr* sampler);
  Code untraced();
  Code unbounded(AddressSpace space);
  Code declared_object_variable(const void* owner);

  TwinPlan& plan_;
  Rewriter& rewriter_;
  llvm::DenseMap<const void*, Code> object_variables_;
  llvm::DenseMap<const clang::Expr*, Code> holders_;
};

}  // namespace clvet::compiler
