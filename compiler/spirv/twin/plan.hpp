// Decides what a twin checks, and which pointers must carry their origin for that.
#pragma once

#include "common/kernel/twin_source.hpp"
#include "compiler/spirv/catalog/catalog.hpp"

namespace clvet::compiler::spirv {

/// Says how a pointer learns which object it came from.
enum class Derivation : uint8_t {
  nothing,    // It is NULL or undefined.
  variable,   // It is the address of one.
  parameter,  // It is handed in with its origin.
  operand,    // It is an access chain or a cast.
  choice,     // It is a phi or a selection.
  result,     // A function of the module returns it.
  companion,  // It is loaded from a variable that has companions for the origin.
  look_up,    // Only its address tells.
};

struct LoopGuard {
  uint32_t slot = 0;
  bool stays_if_true = false;
  bool holds_wait = false;  // The group must leave the loop together.
};

class TwinPlan {
 public:
  /// Throws CannotRewrite.
  TwinPlan(const Catalog& catalog, const Kernel& kernel, const TwinRequest& request);

  Derivation derivation_of(Id pointer) const;
  /// Gives the variable with companions that a load or a store goes to, or 0.
  Id companion_variable_of(const Instruction& access) const;
  /// Gives the twin_abi id of a variable.
  uint32_t id_of(Id variable) const;
  bool is_kernel(const FunctionFacts& facts) const { return &facts == kernel.functions.front(); }
  /// Lists the variables that a function makes known to look-ups. The kernel adds those of the module.
  std::vector<Id> known_variables(const FunctionFacts& facts) const;

  const Catalog& catalog;
  const Module& module;
  const Types& types;
  const Kernel& kernel;
  const TwinRequest& request;
  TwinSource source;
  std::map<const Effect*, std::map<Caller, uint32_t>> slots;
  std::map<const Instruction*, LoopGuard> guards;  // by the branch that can leave the loop
  std::set<Id> traced;  // It has pointers, functions whose results are traced, and variables that have companions.
  std::set<const Instruction*> doubted;  // These assumptions are not proven.
  std::set<Id> module_variables;
  uint32_t lenient_spaces = 0;  // A bit is set for each address space with things that a look-up cannot find.
  uint32_t most_known_objects = 0;

 private:
  void survey(const FunctionFacts& facts);
  void survey_module_variable(Id variable);
  void find_pointer_variables(const FunctionFacts& facts);
  void plan_access(const Instruction& instruction, const Effect& effect);
  bool may_depend_on_memory(const FunctionFacts& facts, Id condition) const;
  void guard_loops(const FunctionFacts& facts);
  bool waits(const Instruction& instruction) const;
  void trace_all();
  void skip(const std::string& what, const Instruction& instruction, const std::string& why);

  std::map<Id, uint32_t> objects_;
  std::map<Id, std::vector<Id>> inflows_;  // These values are passed to a parameter, returned, or stored in a variable.
  std::set<Id> pointer_variables_;
  std::set<Id> waiting_functions_;
};

}  // namespace clvet::compiler::spirv
