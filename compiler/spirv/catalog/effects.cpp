#include "compiler/spirv/catalog/effects.hpp"

#include <algorithm>
#include <bit>

namespace clvet::compiler::spirv {
namespace {

using Effects = std::vector<Effect>;

bool is_atomic_instruction(Code op) {
  return (op >= Code::OpAtomicLoad && op <= Code::OpAtomicXor) || op == Code::OpAtomicFlagTestAndSet ||
         op == Code::OpAtomicFlagClear || op == Code::OpAtomicFAddEXT || op == Code::OpAtomicFMinEXT ||
         op == Code::OpAtomicFMaxEXT;
}

/// These take pointers or images, and touch nothing that could be out of bounds.
bool only_handles_addresses(Code op) {
  static constexpr std::array kCodes{Code::OpVariable,
                                     Code::OpPhi,
                                     Code::OpSelect,
                                     Code::OpFunctionCall,
                                     Code::OpReturnValue,
                                     Code::OpConvertPtrToU,
                                     Code::OpPtrEqual,
                                     Code::OpPtrNotEqual,
                                     Code::OpPtrDiff,
                                     Code::OpSizeOf,
                                     Code::OpLifetimeStart,
                                     Code::OpLifetimeStop,
                                     Code::OpGroupWaitEvents,
                                     Code::OpSampledImage,
                                     Code::OpImage,
                                     Code::OpGenericPtrMemSemantics,
                                     Code::OpGenericCastToPtrExplicit};
  const bool builds_composite = op >= Code::OpVectorExtractDynamic && op <= Code::OpCompositeInsert;
  const bool queries_image = op >= Code::OpImageQueryFormat && op <= Code::OpImageQuerySamples;
  return is_access_chain(op) || is_pointer_cast(op) || builds_composite || queries_image ||
         std::ranges::count(kCodes, op) > 0;
}

class EffectFinder {
 public:
  EffectFinder(const Module& module, const Types& types, const Instruction& instruction)
      : module_(module), types_(types), instruction_(instruction) {}

  std::optional<Effects> find() const {
    const Instruction& at = instruction_;
    switch (at.op) {
      case Code::OpLoad:
        return Effects{with_memory_operand(through(at[0], false), 1)};
      case Code::OpStore:
        return Effects{with_memory_operand(through(at[0], true), 2)};
      case Code::OpCopyMemory:
        return Effects{with_memory_operand(through(at[1], false), 2), with_memory_operand(through(at[0], true), 2)};
      case Code::OpCopyMemorySized:
        return Effects{bytes_through(at[1], false), bytes_through(at[0], true)};
      case Code::OpGroupAsyncCopy:
        return Effects{side_of_async_copy(at[2], false), side_of_async_copy(at[1], true)};
      case Code::OpImageRead:
      case Code::OpImageSampleExplicitLod:
      case Code::OpImageWrite:
        return Effects{on_image()};
      case Code::OpAssumeTrueKHR:
        return Effects{{.form = Effect::Form::assumption, .index = at[0]}};
      case Code::OpUnreachable:
        return Effects{{.form = Effect::Form::assumption}};
      case Code::OpExtInst:
        return of_library(module_.library_name(at));
      case Code::OpAsmCallINTEL:
      case Code::OpFunctionPointerCallINTEL:
        return std::nullopt;
      default:
        if (is_atomic_instruction(at.op)) return Effects{atomic()};
        return only_handles_addresses(at.op) ? Effects() : none_unless_it_names_memory();
    }
  }

 private:
  std::optional<Effects> none_unless_it_names_memory() const {
    const auto names_memory = [&](Id id) { return module_.function(id) != nullptr || types_.of(id).names_memory; };
    if (!instruction_.is_known() || std::ranges::any_of(instruction_.possible_ids(), names_memory)) return std::nullopt;
    return Effects();
  }

  Effect through(Id pointer, bool writes) const {
    if (types_.of(pointer).kind != Type::Kind::pointer) {
      throw BadModule("has a pointer of a kind that clvet does not know: " + instruction_.describe());
    }
    const Id pointee = types_.of(pointer).element;
    const Type& type = types_[pointee];
    return {.pointer = pointer,
            .width = type.kind == Type::Kind::vector ? type.count * types_.lane_of(type).size : type.size,
            .alignment = type.alignment,
            .type = pointee,
            .reads = !writes,
            .writes = writes};
  }

  Effect with_memory_operand(Effect effect, size_t mask) const {
    const auto aligned = static_cast<uint32_t>(spv::MemoryAccessMask::Aligned);
    if (mask < instruction_.operands().size() && (instruction_[mask] & aligned) != 0) {
      effect.alignment = std::bit_floor(std::max(instruction_[mask + 1], 1U));
    }
    return effect;
  }

  Effect bytes_through(Id pointer, bool writes) const {
    Effect effect = through(pointer, writes);
    const std::optional<uint64_t> size = module_.constant(instruction_[2]);
    effect.builtin = "a copy";
    effect.alignment = 1;
    effect.width = size.value_or(0);
    return effect.width != 0 ? effect : counted(effect, 2, 1);
  }

  static Effect counted(Effect effect, size_t count_operand, uint64_t stride) {
    effect.form = Effect::Form::counted;
    effect.count_operand = count_operand;
    effect.stride = stride;
    effect.width = 0;
    return effect;
  }

  Effect side_of_async_copy(Id pointer, bool writes) const {
    Effect effect = through(pointer, writes);
    effect.builtin = "async_work_group_copy";
    if (Types::space_of(types_.of(pointer)) != AddressSpace::local) effect.apart = instruction_[4];
    return counted(effect, 3, types_[effect.type].size);
  }

  Effect atomic() const {
    const Code op = instruction_.op;
    Effect effect = through(instruction_[0], op != Code::OpAtomicLoad);
    effect.reads = op != Code::OpAtomicStore && op != Code::OpAtomicFlagClear;
    effect.atomic = true;
    effect.builtin = "an atomic";
    return effect;
  }

  Effect on_image() const {
    const bool writes = instruction_.op == Code::OpImageWrite;
    const Id texel = writes ? module_.type_of(instruction_[2]) : instruction_.type;
    return {.form = Effect::Form::image,
            .pointer = instruction_[0],
            .index = instruction_[1],
            .type = texel,
            .reads = !writes,
            .writes = writes,
            .builtin = writes ? "write_image" : "read_image"};
  }

  // The operands of an OpExtInst start with the set and the number.
  std::optional<Effects> of_library(std::string_view name) const {
    const Instruction& at = instruction_;
    if (name.starts_with("vload")) return Effects{vector_access(name, at[3], at[2], at.type)};
    if (name.starts_with("vstore")) return Effects{vector_access(name, at[4], at[3], module_.type_of(at[2]))};
    if (name == "fract" || name == "frexp" || name == "lgamma_r" || name == "modf" || name == "remquo" ||
        name == "sincos") {
      Effect effect = through(at.operands().back(), true);
      effect.builtin = name;
      return Effects{effect};
    }
    return name == "printf" || name == "prefetch" ? Effects() : none_unless_it_names_memory();
  }

  Effect vector_access(std::string_view name, Id pointer, Id index, Id value_type) const {
    Effect effect = through(pointer, name.starts_with("vstore"));
    const uint64_t lanes = types_[value_type].count;
    const bool is_aligned = name.find("a_half") != std::string_view::npos;
    effect.index = index;
    effect.stride = effect.width * (is_aligned ? std::bit_ceil(lanes) : lanes);
    effect.width *= lanes;
    if (is_aligned) effect.alignment = std::max<uint64_t>(effect.stride, 1);
    effect.builtin = name.substr(0, name.find('n'));
    if (lanes > 1) effect.builtin += std::to_string(lanes);
    return effect;
  }

  const Module& module_;
  const Types& types_;
  const Instruction& instruction_;
};

}  // namespace

std::optional<Effects> effects_of(const Module& module, const Types& types, const Instruction& instruction) {
  if (module.is_commentary(instruction)) return Effects();
  std::optional<Effects> effects = EffectFinder(module, types, instruction).find();
  const auto has_unknown_size = [](const Effect& effect) {
    return effect.form <= Effect::Form::counted && effect.width == 0 && effect.stride == 0;
  };
  if (effects && std::ranges::any_of(*effects, has_unknown_size)) return std::nullopt;
  return effects;
}

bool waits_for_others(const Instruction& instruction) {
  return instruction.op == Code::OpControlBarrier ||
         (instruction.op >= Code::OpGroupAsyncCopy && instruction.op <= Code::OpGroupSMax) ||
         (instruction.op >= Code::OpGroupIMulKHR && instruction.op <= Code::OpGroupLogicalXorKHR);
}

bool is_group_instruction(const Module& module, const Instruction& instruction) {
  return waits_for_others(instruction) &&
         module.constant(instruction[0]) != static_cast<uint64_t>(spv::Scope::Subgroup);
}

}  // namespace clvet::compiler::spirv
