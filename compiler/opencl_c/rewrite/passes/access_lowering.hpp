// Lowering turns an access into code that finds its address, asks whether it may happen, and tells the passes that it
// did. The passes for lvalues and for built-ins share these steps.
#pragma once

#include "compiler/opencl_c/rewrite/pass.hpp"

namespace clvet::compiler {

class AccessLowering : public Pass {
 public:
  using Pass::Pass;

 protected:
  bool is_instrumented(uint32_t site) const;
  /// Adds the variables for the slot, the address and the object to the access's setup.
  void locate(MemoryAccess& access, const Code& object, const Code& address);
  void let_passes_prepare(MemoryAccess& access);
  /// Gives the condition under which the access happens.
  Code condition_for(const MemoryAccess& access);
  /// `value` names the variable that holds the bytes, and is empty if none does.
  Code notify_read(const MemoryAccess& access, const Code& value);
  Code notify_write(const MemoryAccess& access, const Code& value);

 private:
  uint64_t value_size(const MemoryAccess& access) const;
  std::vector<AccessedRange> ranges_of(const MemoryAccess& access, uint64_t whole_width) const;
};

unsigned argument_number(const clang::CallExpr& call, const clang::Expr* argument);
Code call_with(const clang::CallExpr& call, const std::vector<Code>& arguments);
/// Gives an expression without side effects for each argument, and appends what evaluates them to `setup`.
std::vector<Code> evaluate_arguments(Rewriter& rewriter, const clang::CallExpr& call, Code& setup);

}  // namespace clvet::compiler
