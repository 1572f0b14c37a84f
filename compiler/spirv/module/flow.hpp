// Finds the blocks of a function, their dominators and their loops.
#pragma once

#include "compiler/spirv/module/types.hpp"

namespace clvet::compiler::spirv {

inline constexpr uint32_t kNoBlock = UINT32_MAX;

struct Block {
  Id label() const { return instructions.front().result; }
  const Instruction& terminator() const { return instructions.back(); }

  std::span<const Instruction> instructions;
  std::vector<uint32_t> successors;  // in the order of the terminator's operands
  std::vector<uint32_t> predecessors;
  uint32_t dominator = kNoBlock;   // the immediate one
  uint32_t loop = kNoBlock;        // the header of the innermost loop that holds it, which may be itself
  uint32_t outer_loop = kNoBlock;  // Only a header has this.
};

/// Blocks are numbered in reverse post-order, and those that cannot be reached are left out.
class Flow {
 public:
  /// Throws BadModule.
  Flow(const Types& types, const Function& function);

  const std::vector<Block>& blocks() const { return blocks_; }
  const Block& operator[](uint32_t block) const { return blocks_[block]; }
  /// Gives kNoBlock for a block that is left out.
  uint32_t block_of(Id label) const;

  /// Loops are found only if each has one entry.
  bool is_reducible() const { return is_reducible_; }
  bool dominates(uint32_t earlier, uint32_t later) const;
  /// Every block lies in the loop kNoBlock.
  bool lies_in(uint32_t block, uint32_t loop) const;

 private:
  void find_dominators();
  void find_loop(uint32_t header);

  std::vector<Block> blocks_;
  std::unordered_map<Id, uint32_t> numbers_;
  bool is_reducible_ = true;
};

/// Gives the value and the label of each case of an OpSwitch.
std::vector<std::pair<uint64_t, Id>> cases_of(const Types& types, const Instruction& choice);

}  // namespace clvet::compiler::spirv
