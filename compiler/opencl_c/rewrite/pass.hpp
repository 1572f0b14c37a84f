// A pass is one concern of the instrumentation: a check, or something that checks build on. It overrides the hooks that
// it needs. Each hook is called on the passes in the order of passes/pipeline.hpp.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/SmallVector.h>

#include <array>
#include <optional>
#include <vector>

#include "compiler/device/code.hpp"
#include "compiler/opencl_c/rewrite/routines.hpp"
#include "compiler/opencl_c/rewrite/source_text.hpp"

namespace clvet::compiler {

class Outlining;
class Provenance;
class Rewriter;
class TwinPlan;

/// Describes one access to the passes. Its Code members name the variables that `setup` declares.
struct MemoryAccess {
  enum class Operation : uint8_t { load, assignment, increment, builtin };

  Operation operation = Operation::load;
  const clang::Expr* expression = nullptr;  // the loaded value, the assignment, the increment or the call
  uint32_t site = 0;
  Code slot;
  Code setup;
  Code pointer;
  Code object;
  Code address;

  // An outlined access is checked and made in a routine. A pass that names a variable of its own in an access's code
  // lists it here, and one whose code jumps keeps the access in place.
  bool is_outlined = false;
  std::vector<RoutineVariable> variables;

  // Only an lvalue has these. With a swizzle, `pointer` points to the whole vector.
  Code lvalue;
  Code swizzle;  // such as ".xz"
  llvm::SmallVector<uint32_t, 4> lanes;
  Code pointee_type;
  uint64_t pointee_size = 0;

  std::vector<Code> arguments;  // Only a call to a built-in has these.
};

/// A swizzle such as `.xz` touches several ranges; every other access touches one.
struct AccessedRange {
  Code address;
  uint64_t width = 0;
};

/// A variable holds the value that an access has loaded or is about to store.
struct AccessedValue {
  Code variable;  // empty when none holds the bytes as memory has them
  uint64_t size = 0;
};

struct AsyncCopy {
  struct Side {
    MemoryAccess access;
    Code stride;  // in elements
  };

  const clang::CallExpr* call = nullptr;
  std::array<Side, 2> sides;  // the target, then the source
  uint64_t element_size = 0;
  Code requested_count;
  Code count;  // the variable that the copy is given, which a pass may lower
};

struct PassContext {
  TwinPlan& plan;
  Rewriter& rewriter;
  Provenance& provenance;
  Outlining& outlining;
};

class Pass {
 public:
  explicit Pass(const PassContext& context)
      : plan_(context.plan),
        rewriter_(context.rewriter),
        provenance_(context.provenance),
        outlining_(context.outlining) {}
  virtual ~Pass() = default;

  // The first pass to give a replacement has the node. If it renders that same node, it gets what the later passes
  // make of it.
  virtual std::optional<Replacement> rewrite(const clang::Stmt& /*node*/) { return std::nullopt; }

  // These run at the edges of a function. Its entry and its exit are asked for after its body has been rewritten.
  virtual Code at_kernel_entry() { return {}; }
  virtual void begin_function() {}
  virtual Code at_function_entry() { return {}; }
  virtual Code at_function_exit() { return {}; }
  /// Gives statements that each work-item runs last, by whichever way it leaves the kernel.
  virtual Code at_kernel_exit() { return {}; }

  // An access is instrumented if its bounds are checked or some pass observes it. The first condition given decides
  // whether it happens, and `instead_of_...` gives the `else` branch.
  virtual bool observes(uint32_t /*site*/) const { return false; }
  virtual void prepare(MemoryAccess& /*access*/) {}
  virtual std::optional<Code> condition(const MemoryAccess& /*access*/) { return std::nullopt; }
  virtual Code instead_of_load(const MemoryAccess& /*access*/, const Code& /*result*/) { return {}; }
  virtual Code instead_of_store(const MemoryAccess& /*access*/, const Code& /*value*/) { return {}; }
  virtual Code instead_of_call(const MemoryAccess& /*access*/, const Code& /*result*/) { return {}; }

  // These give statements that run when an observed access happens, whichever pass asked to observe it.
  virtual Code on_read(const MemoryAccess& /*access*/, const AccessedRange& /*range*/) { return {}; }
  virtual Code on_write(const MemoryAccess& /*access*/, const AccessedRange& /*range*/,
                        const AccessedValue& /*value*/) {
    return {};
  }
  virtual Code on_value(const MemoryAccess& /*access*/, const AccessedValue& /*value*/, bool /*is_stored*/) {
    return {};
  }

  // An update is a compound assignment or an increment, in any memory. `operand` names the right side of an assignment
  // to an integer, and is empty otherwise.
  virtual bool inspects(const clang::Expr& /*update*/) { return false; }
  virtual Code before_update(const clang::Expr& /*update*/, const Code& /*old_value*/, const Code& /*operand*/) {
    return {};
  }

  // A barrier may stand inside an expression, so this gives `, expression` instead of a statement.
  virtual Code after_barrier(const clang::CallExpr& /*barrier*/) { return {}; }

  // These give statements that the whole work-group runs before an async copy.
  virtual Code limit_async_copy(const AsyncCopy& /*copy*/) { return {}; }
  virtual Code before_async_copy(const AsyncCopy& /*copy*/) { return {}; }

  /// Runs once every function has been rewritten, and so every slot is known.
  virtual void finish() {}

 protected:
  TwinPlan& plan_;
  Rewriter& rewriter_;
  Provenance& provenance_;
  Outlining& outlining_;
};

}  // namespace clvet::compiler
