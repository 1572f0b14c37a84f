// Numbers the access sites and variables of a module's kernels.
//
// A function of a library, such as the one behind an atomic_ref, has no line that is worth showing. So each of its
// accesses is one site for every call in the user's code that leads there. That call is the site's caller.
#pragma once

#include <deque>
#include <set>

#include "compiler/spirv/catalog/debug_info.hpp"
#include "compiler/spirv/catalog/function_facts.hpp"

namespace clvet::compiler::spirv {

/// Callers are numbered within a kernel.
using Caller = uint32_t;
inline constexpr Caller kNoCaller = 0;

struct Kernel {
  /// Gives kNoSite for an effect that needs none.
  uint32_t site_of(const Effect& effect, Caller caller) const;
  /// Gives the caller that the function behind this call has.
  Caller caller_after(const Instruction& call, Caller before) const;

  const Instruction* entry_point = nullptr;
  std::vector<const FunctionFacts*> functions;  // The kernel's own is first, and each comes before those that it calls.
  std::map<const Instruction*, Caller> users_calls;
  std::map<const FunctionFacts*, std::set<Caller>> callers;
  std::map<const Effect*, std::map<Caller, uint32_t>> sites;
  KernelInfo info;  // without a summary
};

class Catalog {
 public:
  /// The numbering depends on nothing but the module, so two runs of the helper agree on it. The sites and variables
  /// are added to `program`. Throws BadModule.
  Catalog(const Module& module, SourceReader read_source, ProgramInfo& program);

  const Module& module;
  const Types types;

  const std::deque<Kernel>& kernels() const { return kernels_; }
  /// Gives the reason for each kernel that could not be read.
  const std::map<std::string, std::string>& unread_kernels() const { return unread_kernels_; }
  const FunctionFacts& facts_of(Id function) const { return facts_.at(function); }
  const AccessSite& site(uint32_t number) const { return program_.sites[number]; }
  /// A built-in variable has no number, and neither has one that no function names.
  std::optional<uint32_t> variable_of(Id variable) const {
    return variables_.contains(variable) ? std::optional(variables_.at(variable)) : std::nullopt;
  }
  SourceSpan span_of(const Instruction& instruction) const;

 private:
  void add_kernel(const Instruction& entry_point);
  void list_functions(Id root, Kernel& kernel);
  void add_sites(const FunctionFacts& facts, Kernel& kernel, std::vector<const Instruction*>& calls);
  AccessSite describe_site(const Instruction& instruction, const Effect& effect, const Instruction* call);
  void add_variable(Id variable);

  ProgramInfo& program_;
  mutable DebugInfo debug_;  // It keeps the files that it has read.
  std::map<Id, FunctionFacts> facts_;
  std::map<Id, uint32_t> variables_;
  std::deque<Kernel> kernels_;
  std::map<std::string, std::string> unread_kernels_;
};

}  // namespace clvet::compiler::spirv
