// A kernel is summarised by executing it on symbols. This is what the classes that do so have in common.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <utility>
#include <vector>

#include <functional>
#include "compiler/algebra/sequencing.hpp"
#include "compiler/algebra/trace.hpp"
#include "compiler/opencl_c/catalog/catalog.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/summary/numbers.hpp"

namespace clvet::compiler {

/// Answers questions about types in the translation unit whose code is being executed.
class Types {
 public:
  explicit Types(const clang::ASTContext& context)
      : context_(&context), size_type_(shape(context.getSizeType()).type) {}

  const clang::ASTContext& context() const { return *context_; }
  /// Gives the previous context, which the caller restores when it comes back from the other unit.
  const clang::ASTContext& switch_to(const clang::ASTContext& context) { return *std::exchange(context_, &context); }

  IntType size_type() const { return size_type_; }
  Shape shape(clang::QualType type) const { return shape_of(type, *context_); }
  uint64_t size(clang::QualType type) const { return size_of(type, *context_); }
  Wide stride_of(clang::QualType pointer) const {
    const clang::QualType pointee = pointer->getPointeeType();
    return pointee->isVoidType() ? 1 : size(pointee);
  }

 private:
  const clang::ASTContext* context_;
  IntType size_type_;
};

/// This holds variables by their declarations, and temporaries by their expressions.
using ObjectOrigins = llvm::DenseSet<const void*>;

/// An execution for an explanation notes more, and may take one comparison to be other than it is written.
struct Inquest {
  /// Gives the values of the variables that the address of a site is written with.
  std::function<std::vector<NamedValue>(uint32_t site)> name_values;
  std::vector<const clang::BinaryOperator*> comparisons;
  std::vector<SourceSpan> spans;  // of those
  const clang::BinaryOperator* changed = nullptr;
};

/// Gives the ordering comparison that differs only where the operands are equal.
inline clang::BinaryOperatorKind with_other_boundary(clang::BinaryOperatorKind op) {
  if (op == clang::BO_LT || op == clang::BO_LE) return op == clang::BO_LT ? clang::BO_LE : clang::BO_LT;
  return op == clang::BO_GT ? clang::BO_GE : clang::BO_GT;
}

struct Execution {
  static constexpr uint64_t kStepsPerNode = 12;

  /// Inlining can make a small kernel exponentially large, so every statement and expression calls this.
  void visit_node() {
    budget.spend(kStepsPerNode);
    if (trace.accesses.size() > Trace::kMaxAccesses) throw StepBudget::Exhausted();
  }

  const Catalog& catalog;
  StepBudget& budget;
  const ObjectOrigins& unstable;  // An earlier execution found that these depend on the order of evaluation.
  Types types;
  Graph graph{budget};
  Numbers numbers{graph};
  EffectLog effects{budget};
  State state;
  Trace trace;
  Inquest inquest;
  bool reinterprets = false;  // the kernel takes the bits of floats for integers, or the reverse
};

}  // namespace clvet::compiler
