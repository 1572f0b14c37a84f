// An instruction is a view of some words of a module.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/spirv/module/grammar.hpp"

namespace clvet::compiler::spirv {

using Id = uint32_t;  // 0 stands for none.
using Code = spv::Op;

/// Ends the reading of a module. Its text finishes the sentence "the kernel is not checked: ...".
struct BadModule : std::runtime_error {
  explicit BadModule(const std::string& fault) : std::runtime_error("its SPIR-V " + fault) {}
};

class Instruction {
 public:
  /// `words` are the whole instruction, which starts at this position in its module.
  Instruction(std::span<const uint32_t> words, uint32_t position);

  std::span<const uint32_t> words() const { return {words_, size_}; }
  /// The operands come after the type and the result.
  std::span<const uint32_t> operands() const { return words().subspan(first_operand_); }
  /// This and the next throw BadModule if there is no such operand.
  uint32_t operator[](size_t operand) const;
  std::string text(size_t operand) const;

  /// Lists the operands that are ids, and those of which the grammar leaves it open.
  std::vector<Id> possible_ids() const;

  bool is_known() const { return info_of(op) != nullptr; }
  /// Gives text such as "OpStore at word 412".
  std::string describe() const;

  Code op;  // An OpSpecConstantOp has that of its operation, and is read like it.
  Id type = 0;
  Id result = 0;

 private:
  uint32_t position_;
  const uint32_t* words_;
  uint16_t size_;
  uint16_t first_operand_ = 1;
};

}  // namespace clvet::compiler::spirv
