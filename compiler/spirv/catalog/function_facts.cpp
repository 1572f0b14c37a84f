#include "compiler/spirv/catalog/function_facts.hpp"

#include <algorithm>
#include <bit>

namespace clvet::compiler::spirv {
namespace {

// A damaged module can have a chain that runs in a circle.
constexpr int kLongestChain = 4096;

bool derives_pointer(const Types& types, const Instruction& instruction) {
  return (is_access_chain(instruction.op) || is_pointer_cast(instruction.op)) &&
         types[instruction.type].kind == Type::Kind::pointer && types.of(instruction[0]).kind == Type::Kind::pointer;
}

}  // namespace

StaticPlace static_place_of(const Module& module, const Types& types, Id pointer) {
  StaticPlace place{pointer, 0};
  for (int steps = 0; module.find(place.root) != nullptr && derives_pointer(types, module[place.root]); ++steps) {
    if (steps == kLongestChain) throw BadModule("derives a pointer in too many steps");
    const Instruction& step = module[place.root];
    const ChainOffset offset = is_access_chain(step.op) ? types.offset_of(step) : ChainOffset();
    if (!offset.scaled.empty()) place.offset.reset();
    if (place.offset) *place.offset += offset.bytes;
    place.root = step[0];
  }
  return place;
}

bool is_variable(const Module& module, Id id) {
  return module.is(id, Code::OpVariable) || (module.is(id, Code::OpFunctionParameter) && module.is_passed_by_value(id));
}

bool is_built_in(const Module& module, Id id) { return module.decoration(id, spv::Decoration::BuiltIn).has_value(); }

uint32_t alignment_of_variable(const Module& module, const Types& types, Id variable) {
  const uint32_t natural = types[types.of(variable).element].alignment;
  return std::bit_floor(std::max(module.decoration(variable, spv::Decoration::Alignment).value_or(natural), 1U));
}

FunctionFacts::FunctionFacts(const Module& module, const Types& types, const Function& function)
    : function(function), flow(types, function), module_(module), types_(types) {
  for (const Instruction* parameter : function.parameters) {
    if (is_variable(module, parameter->result) && named_.insert(parameter->result).second) {
      variables.push_back(parameter->result);
    }
  }
  for (const Block& block : flow.blocks()) {
    for (const Instruction& instruction : block.instructions) add(instruction);
  }
  for (const Block& block : flow.blocks()) {
    for (const Instruction& instruction : block.instructions) {
      if (module.is_commentary(instruction)) continue;
      for (const Id operand : instruction.possible_ids()) note_use(instruction, operand);
    }
  }
}

void FunctionFacts::add(const Instruction& instruction) {
  waits |= waits_for_others(instruction);
  if (instruction.op == Code::OpLoad) only_stored.insert(instruction.result);
  if (instruction.op == Code::OpVariable && named_.insert(instruction.result).second) {
    variables.push_back(instruction.result);
  }
  if (instruction.op == Code::OpFunctionCall) {
    const Function* callee = module_.function(instruction[0]);
    if (callee->parameters.size() != instruction.operands().size() - 1) {
      throw BadModule("is damaged: " + instruction.describe() + " does not fit its function");
    }
    // What the module imports is the driver's, and can reach only the memory that it is handed.
    const auto names_memory = [&](Id argument) { return types_.of(argument).names_memory; };
    if (callee->is_defined()) {
      calls.push_back(&instruction);
    } else if (std::ranges::any_of(instruction.operands().subspan(1), names_memory)) {
      opaque.push_back(&instruction);
    }
  }
  std::optional<std::vector<Effect>> effects = spirv::effects_of(module_, types_, instruction);
  if (!effects) opaque.push_back(&instruction);
  if (!effects || effects->empty()) return;
  accesses.push_back(&instruction);
  effects_[&instruction] = std::move(*effects);
}

void FunctionFacts::note_use(const Instruction& user, Id operand) {
  const bool is_stored = user.op == Code::OpStore && operand == user[1];
  // The words after a memory access's mask are its alignment and the scopes of aliases.
  const bool is_plain_access = user.op == Code::OpLoad || user.op == Code::OpStore;
  if (is_plain_access && operand != user[0] && !is_stored) return;
  if (!is_stored) only_stored.erase(operand);
  if (types_.of(operand).kind != Type::Kind::pointer) return;
  const Id root = static_place_of(module_, types_, operand).root;
  if (!is_variable(module_, root)) return;
  if (module_.is_global(module_[root]) && named_.insert(root).second) variables.push_back(root);

  const bool is_accessed = std::ranges::count(effects_of(user), operand, &Effect::pointer) > 0;
  const bool marks_life = user.op == Code::OpLifetimeStart || user.op == Code::OpLifetimeStop;
  if (is_stored || !(is_accessed || marks_life || derives_pointer(types_, user))) escaping.insert(root);
}

std::span<const Effect> FunctionFacts::effects_of(const Instruction& instruction) const {
  const auto found = effects_.find(&instruction);
  return found != effects_.end() ? found->second : std::span<const Effect>();
}

bool FunctionFacts::needs_site(const Effect& effect) const {
  if (effect.form != Effect::Form::fixed) return true;
  const StaticPlace place = static_place_of(module_, types_, effect.pointer);
  if (is_built_in(module_, place.root)) return false;
  if (!is_variable(module_, place.root) || Types::space_of(types_.of(place.root)) != AddressSpace::private_)
    return true;
  const uint64_t size = types_[types_.of(place.root).element].size;
  const bool is_inside =
      effect.index == 0 && place.offset && effect.width <= size && *place.offset <= size - effect.width;
  return !is_inside || *place.offset % effect.alignment != 0 ||
         effect.alignment > alignment_of_variable(module_, types_, place.root);
}

}  // namespace clvet::compiler::spirv
