// Holds what one function's own body shows, whichever kernel calls it.
#pragma once

#include <unordered_set>

#include "compiler/spirv/catalog/effects.hpp"
#include "compiler/spirv/module/flow.hpp"

namespace clvet::compiler::spirv {

/// Says where a pointer leads, as far as casts and access chains show.
struct StaticPlace {
  Id root = 0;
  std::optional<uint64_t> offset;
};

StaticPlace static_place_of(const Module& module, const Types& types, Id pointer);

/// Says whether the id is a variable, or a parameter that stands for a copy of what it points to.
bool is_variable(const Module& module, Id id);
bool is_built_in(const Module& module, Id id);
/// Gives what a variable's address is known to be a multiple of.
uint32_t alignment_of_variable(const Module& module, const Types& types, Id variable);

class FunctionFacts {
 public:
  FunctionFacts(const Module& module, const Types& types, const Function& function);

  std::span<const Effect> effects_of(const Instruction& instruction) const;
  /// Says whether the effect can be wrong in some launch, or touches memory that others can see.
  bool needs_site(const Effect& effect) const;

  const Function& function;
  const Flow flow;
  std::vector<const Instruction*> accesses;  // They have effects.
  std::vector<const Instruction*> calls;     // to functions that the module defines
  std::vector<const Instruction*> opaque;
  std::vector<Id> variables;           // its own, and those of the module that it names
  std::unordered_set<Id> escaping;     // The addresses of these variables are passed on.
  std::unordered_set<Id> only_stored;  // These values are loaded, and then used for nothing but stores.
  bool waits = false;                  // for a work-group or a sub-group

 private:
  void add(const Instruction& instruction);
  void note_use(const Instruction& user, Id operand);

  const Module& module_;
  const Types& types_;
  std::unordered_map<const Instruction*, std::vector<Effect>> effects_;
  std::unordered_set<Id> named_;
};

}  // namespace clvet::compiler::spirv
