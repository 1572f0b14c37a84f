// Executes single instructions on symbols, and records the accesses that they make.
#pragma once

#include "compiler/algebra/trace.hpp"
#include "compiler/spirv/catalog/catalog.hpp"
#include "compiler/spirv/summary/operations.hpp"

namespace clvet::compiler::spirv {

class Machine {
 public:
  Machine(const Catalog& catalog, const Kernel& kernel, StepBudget& budget, KernelInfo& info);

  Value value_of(Id id);
  void define(Id id, Value value);
  /// Gives the number of the state's variable that holds the id. From now on `define` puts its value there.
  uint32_t slot_of(Id id);
  /// Makes the variable afresh, and defines the id as its address.
  void create_variable(Id id, const FunctionFacts& owner, Value contents);
  uint32_t object_of(Id variable) const { return objects_.at(variable); }

  void define_kernel_parameters();
  /// The instruction is neither a terminator, nor a phi, nor a call of a function that the module defines.
  void execute(const Instruction& instruction, const FunctionFacts& facts, Caller caller);
  void record_effects(const Instruction& instruction, const FunctionFacts& facts, Caller caller);
  AccessSummary finish();

  Graph graph;
  State state;
  Trace trace;
  EffectLog effect_log;  // SPIR-V leaves no order open, so this stays idle.
  Bits bits;
  Operations operations;

 private:
  Value value_of_global(const Instruction& global);
  Value value_of_built_in(spv::BuiltIn built_in, const Type& type);
  uint32_t add_variable(Id id, bool is_exposed);
  Place place_of(const Effect& effect);
  RecordedAccess& record(const Instruction& instruction, const Effect& effect, uint32_t site);
  void locate_texel(const Effect& effect, RecordedAccess& recorded);
  Value move_memory(const Instruction& instruction, std::span<const Effect> effects);
  void note_group_call(const Instruction& instruction);
  std::vector<NodeId> uniform_data() const;

  const Catalog& catalog_;
  const Module& module_;
  const Types& types_;
  const Kernel& kernel_;
  KernelInfo& info_;
  // No function is recursive, so an id has one value at a time.
  std::unordered_map<Id, Value> values_;
  std::unordered_map<Id, uint32_t> slots_;
  std::unordered_map<Id, uint32_t> objects_;
  std::map<const Instruction*, uint32_t> group_calls_;
  std::vector<NodeId> group_results_;
  int depth_of_constants_ = 0;
};

}  // namespace clvet::compiler::spirv
