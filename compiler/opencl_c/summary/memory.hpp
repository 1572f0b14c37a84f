// Reads and writes the model of memory by the types of OpenCL C.
#pragma once

#include "compiler/algebra/object_memory.hpp"
#include "compiler/opencl_c/summary/execution.hpp"

namespace clvet::compiler {

class Memory : public ObjectMemory {
 public:
  explicit Memory(Execution& execution)
      : ObjectMemory(execution.graph, execution.state, execution.effects, execution.types.size_type().bits),
        types_(execution.types),
        numbers_(execution.numbers) {}

  Value zero(clang::QualType type);
  /// Gives the contents of a variable that has no initializer.
  Value unset(clang::QualType type);
  Value as_type(const Value& value, clang::QualType type);
  Value read(const clang::Expr* lvalue, Place place);
  void write(const clang::Expr* lvalue, Place place, const Value& value);

 private:
  Value load(Place place, clang::QualType type);

  Types& types_;
  Numbers& numbers_;
};

}  // namespace clvet::compiler
