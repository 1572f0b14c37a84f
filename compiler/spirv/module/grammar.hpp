// Describes the instructions of SPIR-V, from Khronos's grammar.
#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>

namespace clvet::compiler::spirv {

struct OpcodeInfo {
  uint32_t opcode;
  std::string_view name;
  bool has_type;
  bool has_result;
  /// This has a letter for each operand after those two: 'i' for an id, 'l' for a literal word and 's' for a string.
  /// After '*' all words are ids, after '.' none is, and after '?' any may be.
  std::string_view operands;
};

/// Gives null for an instruction that is newer than the grammar.
const OpcodeInfo* info_of(spv::Op op);

/// Gives the name of an instruction of OpenCL.std, such as "vloadn", or nothing for an unknown one.
std::string_view opencl_instruction_name(uint32_t number);

}  // namespace clvet::compiler::spirv
