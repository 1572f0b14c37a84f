#include "compiler/spirv/module/instruction.hpp"

#include <fmt/core.h>

#include <cstring>

namespace clvet::compiler::spirv {

Instruction::Instruction(std::span<const uint32_t> words, uint32_t position)
    : op(static_cast<Code>(words[0] & spv::OpCodeMask)),
      position_(position),
      words_(words.data()),
      size_(words.size()) {
  const auto take = [&] {
    const uint32_t word = (*this)[0];
    ++first_operand_;
    return word;
  };
  const OpcodeInfo* info = info_of(op);
  if (info != nullptr && info->has_type) type = take();
  if (info != nullptr && info->has_result) result = take();
  if (op == Code::OpSpecConstantOp) op = static_cast<Code>(take() & spv::OpCodeMask);
}

uint32_t Instruction::operator[](size_t operand) const {
  if (operand >= operands().size()) throw BadModule("is damaged: " + describe() + " lacks an operand");
  return operands()[operand];
}

std::string Instruction::text(size_t operand) const {
  (*this)[operand];
  const std::span<const uint32_t> rest = operands().subspan(operand);
  const auto* letters = reinterpret_cast<const char*>(rest.data());
  return {letters, strnlen(letters, rest.size_bytes())};
}

std::vector<Id> Instruction::possible_ids() const {
  const OpcodeInfo* info = info_of(op);
  std::vector<Id> ids;
  size_t at = 0;
  for (const char kind : info != nullptr ? info->operands : "?") {
    if (at >= operands().size() || kind == '.') break;
    if (kind == '*' || kind == '?') {
      ids.insert(ids.end(), operands().begin() + at, operands().end());
      break;
    }
    if (kind == 'i') ids.push_back(operands()[at]);
    at += kind == 's' ? text(at).size() / sizeof(uint32_t) + 1 : 1;
  }
  return ids;
}

std::string Instruction::describe() const {
  const OpcodeInfo* info = info_of(op);
  const std::string name = info != nullptr ? std::string(info->name) : fmt::format("opcode {}", words_[0] & 0xffff);
  return fmt::format("{} at word {}", name, position_);
}

}  // namespace clvet::compiler::spirv
