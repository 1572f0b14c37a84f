// Splits the state at branches and jumps, and joins it where the paths meet again.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "compiler/opencl_c/summary/execution.hpp"

namespace clvet::compiler {

/// A jump holds the executions that have left for a statement further on.
struct Jump {
  enum class Kind : uint8_t { break_, continue_, return_, goto_ };
  Kind kind;
  const clang::LabelDecl* label = nullptr;
  State state;
  Value value;
};

/// Marks where a construct began, to tell afterwards whether all that entered it has come out at its end.
struct Entry {
  State::Path path;
  size_t jumps;
};

class ControlFlow {
 public:
  explicit ControlFlow(Execution& execution) : graph_(execution.graph), state_(execution.state) {}

  Value branch(NodeId condition, llvm::function_ref<Value()> if_true, llvm::function_ref<Value()> if_false);
  void jump(Jump::Kind kind, Value value = {}, const clang::LabelDecl* label = nullptr);
  /// Joins the matching jumps into the current state, and gives the value that they bring.
  Value land(Jump::Kind kind, size_t first_jump, const clang::LabelDecl* label = nullptr);
  Entry entry() const { return {state_.path(), jumps_.size()}; }
  /// Restores the simpler path of the entry, unless a jump since then is still pending.
  void rejoin(const Entry& entry);

  std::span<Jump> jumps_since(const Entry& entry) { return std::span(jumps_).subspan(entry.jumps); }
  void drop_jumps_since(const Entry& entry) { jumps_.resize(entry.jumps); }

 private:
  Graph& graph_;
  State& state_;
  std::vector<Jump> jumps_;
};

}  // namespace clvet::compiler
