// Says how each instruction touches memory. One that is not listed here and can name memory is opaque.
#pragma once

#include "compiler/spirv/module/types.hpp"

namespace clvet::compiler::spirv {

struct Effect {
  enum class Form : uint8_t {
    fixed,       // It touches `width` bytes at pointer + index * stride. The index may be absent.
    counted,     // It touches `count` elements of `stride` bytes, which lie `apart` elements apart.
    image,       // `pointer` is the image, perhaps with its sampler, and `index` holds the coordinates.
    assumption,  // The behaviour is undefined unless `index` is true. Without it, reaching the instruction is.
  };

  Form form = Form::fixed;
  Id pointer = 0;
  Id index = 0;
  Id apart = 0;
  size_t count_operand = 0;
  uint64_t stride = 0;
  uint64_t width = 0;
  uint32_t alignment = 1;
  Id type = 0;
  bool reads = false;
  bool writes = false;
  bool atomic = false;
  std::string builtin;
};

/// Gives nothing for an opaque instruction. A call has no effects of its own.
std::optional<std::vector<Effect>> effects_of(const Module& module, const Types& types, const Instruction& instruction);

/// Says whether all work-items of a work-group must execute the instruction, or none.
bool is_group_instruction(const Module& module, const Instruction& instruction);
/// Does the same for a work-group or a sub-group.
bool waits_for_others(const Instruction& instruction);

}  // namespace clvet::compiler::spirv
