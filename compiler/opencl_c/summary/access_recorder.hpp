// Records each access that the execution reaches, with its guard and its address.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/opencl_c/summary/memory.hpp"

namespace clvet::compiler {

class AccessRecorder {
 public:
  AccessRecorder(Execution& execution, Memory& memory)
      : catalog_(execution.catalog),
        graph_(execution.graph),
        state_(execution.state),
        accesses_(execution.trace.accesses),
        fences_(execution.trace.fences),
        inquest_(execution.inquest),
        memory_(memory) {}

  /// The reference holds until the next access is recorded. An image has kNoNode for a width.
  SummaryAccess& record(uint32_t site, Place place, NodeId width);
  /// Keeps the value of a subscript, for the access that follows.
  void note_index(const clang::Expr* subscript, NodeId value) { indices_[subscript] = value; }
  void record_lvalue(const clang::Expr* lvalue, Place place);
  void note_contents(const clang::Expr* accessed, const Value& value);
  /// Takes note of the value that a plain assignment stores.
  void note_stored(const clang::Expr* target, const Value& value);
  void note_loaded(const clang::Expr* accessed, const Value& value);
  bool mark_as_copied(const clang::Expr* source);

 private:
  const Catalog& catalog_;
  Graph& graph_;
  State& state_;
  std::vector<RecordedAccess>& accesses_;
  const std::vector<SummaryFence>& fences_;
  const Inquest& inquest_;
  Memory& memory_;
  llvm::DenseMap<const clang::Expr*, NodeId> indices_;
};

}  // namespace clvet::compiler
