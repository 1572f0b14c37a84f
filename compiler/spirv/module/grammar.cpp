#include "compiler/spirv/module/grammar.hpp"

#include <algorithm>

namespace clvet::compiler::spirv {
namespace {

constexpr OpcodeInfo kOpcodes[] = {
#include "generated/spirv_core.inc"
};

struct LibraryInstruction {
  uint32_t number;
  std::string_view name;
};

constexpr LibraryInstruction kOpenclInstructions[] = {
#include "generated/spirv_opencl.inc"
};

}  // namespace

const OpcodeInfo* info_of(spv::Op op) {
  const auto opcode = static_cast<uint32_t>(op);
  const OpcodeInfo* found = std::ranges::lower_bound(kOpcodes, opcode, {}, &OpcodeInfo::opcode);
  return found != std::end(kOpcodes) && found->opcode == opcode ? found : nullptr;
}

std::string_view opencl_instruction_name(uint32_t number) {
  const auto* found = std::ranges::find(kOpenclInstructions, number, &LibraryInstruction::number);
  return found != std::end(kOpenclInstructions) ? found->name : "";
}

}  // namespace clvet::compiler::spirv
