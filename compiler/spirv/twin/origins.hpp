// Carries the origins of traced pointers through one function of a twin.
#pragma once

#include "compiler/spirv/twin/lookup.hpp"
#include "compiler/spirv/twin/plan.hpp"

namespace clvet::compiler::spirv {

class Origins {
 public:
  Origins(const TwinPlan& plan, const Lookup& lookup, Body& body, const Context& context)
      : plan_(plan), lookup_(lookup), body_(body), context_(context) {}

  Operand value(Id id) const { return {&body_, id, plan_.module.type_of(id)}; }
  Origin of(Id pointer);
  void define(Id pointer, const Origin& origin) { origins_[pointer] = origin; }

  /// Call this at the start of the function.
  void declare_companions(const FunctionFacts& facts);
  /// Call this after the instruction has been written. `sources` has the operands that a phi was written with.
  void follow(const Instruction& instruction, const Words& sources);
  /// Call this at the end of the function, when the origins that its phis merge are all known.
  void complete_phis();

 private:
  struct OpenPhi {
    size_t position;  // of its operands in the body's code
    size_t part;
    Words sources;
  };

  Origin advance(Origin origin, const Instruction& step);
  Origin open_phi(const Words& sources);

  const TwinPlan& plan_;
  const Lookup& lookup_;
  Body& body_;
  const Context& context_;
  std::map<Id, Origin> origins_;
  std::map<Id, Operand> companions_;
  std::vector<OpenPhi> phis_;
};

}  // namespace clvet::compiler::spirv
