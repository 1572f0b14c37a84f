// Evaluates the instructions that only compute. One that is not modelled gives any value of its type.
#pragma once

#include "compiler/spirv/summary/bits.hpp"

namespace clvet::compiler::spirv {

class Operations {
 public:
  using ValueOf = std::function<Value(Id)>;

  Operations(Graph& graph, Bits& bits, const Module& module, const Types& types, ValueOf value_of)
      : graph_(graph), bits_(bits), module_(module), types_(types), value_of_(std::move(value_of)) {}

  Value evaluate(const Instruction& instruction);
  NodeId number(Id value, uint64_t lane = 0) { return bits_.number(value_of_(value), types_.of(value), lane); }
  NodeId unsigned_number(Id value, uint64_t lane = 0);

 private:
  std::optional<Value> on_pointers(const Instruction& instruction);
  NodeId compare_pointers(Code op, Place a, Place b);
  std::optional<Value> on_composites(const Instruction& instruction);
  Value choose(const Instruction& selection);
  NodeId arithmetic(const Instruction& instruction, uint64_t lane);
  NodeId comparison(const Instruction& instruction, uint64_t lane);
  NodeId less(Id a, Id b, uint64_t lane, bool is_signed);
  NodeId library(const Instruction& instruction, uint64_t lane);
  NodeId image_extent(Id image, uint64_t axis);

  Graph& graph_;
  Bits& bits_;
  const Module& module_;
  const Types& types_;
  ValueOf value_of_;
};

}  // namespace clvet::compiler::spirv
