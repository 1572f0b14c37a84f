#include "compiler/spirv/twin/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "common/kernel/twin_abi.hpp"

namespace clvet::compiler::spirv {
namespace {

bool is_writable_global(const Module& module, const Types& types, const Instruction& variable) {
  // DPC++ records a failed assert here. Only a second kernel reads it, which drivers with their own assert never run.
  return variable.op == Code::OpVariable && types[variable.type].storage == spv::StorageClass::CrossWorkgroup &&
         !module.decoration(variable.result, spv::Decoration::Constant) && !is_built_in(module, variable.result) &&
         module.name_of(variable.result) != "SPIR_AssertHappenedMem";
}

}  // namespace

TwinPlan::TwinPlan(const Catalog& catalog, const Kernel& kernel, const TwinRequest& request)
    : catalog(catalog), module(catalog.module), types(catalog.types), kernel(kernel), request(request) {
  if (kernel.info.waits_for_group && request.barrier_workaround == BarrierWorkaround::reconvergence) {
    throw CannotRewrite("this driver miscompiles checks near the barriers of SPIR-V");
  }
  if (std::ranges::count(module.globals(), Code::OpConstantFunctionPointerINTEL, &Instruction::op) > 0) {
    throw CannotRewrite("its module uses function pointers");
  }
  for (uint32_t index = 0; index < kernel.info.parameters.size(); ++index) source.objects.push_back({index});
  for (const FunctionFacts* facts : kernel.functions | std::views::reverse) survey(*facts);
  if (!slots.empty() && !request.performs_bad_accesses) {
    for (const FunctionFacts* facts : kernel.functions) guard_loops(*facts);
  }
  trace_all();

  std::map<Id, uint32_t> known_below;
  for (const FunctionFacts* facts : kernel.functions | std::views::reverse) {
    uint32_t deepest = 0;
    for (const Instruction* call : facts->calls) deepest = std::max(deepest, known_below[(*call)[0]]);
    most_known_objects = known_below[facts->function.id()] = deepest + known_variables(*facts).size();
  }
  most_known_objects += kernel.info.parameters.size();
}

// Callees are surveyed first.
void TwinPlan::survey(const FunctionFacts& facts) {
  for (const Id variable : facts.variables) {
    const std::optional<uint32_t> number = catalog.variable_of(variable);
    if (!number || !objects_.try_emplace(variable, source.objects.size()).second) continue;
    source.objects.push_back({*number});
    if (module.is_global(module[variable])) survey_module_variable(variable);
  }
  find_pointer_variables(facts);
  for (const Instruction* opaque : facts.opaque) {
    skip(opaque->describe(), *opaque, "a twin cannot tell what memory it touches");
  }
  for (const Instruction* access : facts.accesses) {
    for (const Effect& effect : facts.effects_of(*access)) plan_access(*access, effect);
  }
  for (const Instruction* call : facts.calls) {
    for (size_t index = 0; const Instruction* parameter : module.function((*call)[0])->parameters) {
      inflows_[parameter->result].push_back((*call)[++index]);
    }
    if (waits(*call)) waiting_functions_.insert(facts.function.id());
  }
  for (const Block& block : facts.flow.blocks()) {
    if (block.terminator().op == Code::OpReturnValue) inflows_[facts.function.id()].push_back(block.terminator()[0]);
  }
  if (facts.waits) waiting_functions_.insert(facts.function.id());
}

void TwinPlan::survey_module_variable(Id variable) {
  module_variables.insert(variable);
  // A table of pointers can lead to any other variable of the module.
  const bool is_table = types[types.of(variable).element].names_memory && module[variable].operands().size() > 1;
  if (is_table)
    lenient_spaces |= 1U << static_cast<int>(AddressSpace::constant) | 1U << static_cast<int>(AddressSpace::global);
  for (const Instruction& reached : is_table ? module.globals() : std::span(&module[variable], 1)) {
    if (!is_writable_global(module, types, reached)) continue;
    throw CannotRewrite(
        fmt::format("it would have its own copy of the program-scope variable '{}'", module.name_of(reached.result)));
  }
}

// Code that is not optimised keeps every pointer in a variable. If nothing else touches that, the origin stays known.
void TwinPlan::find_pointer_variables(const FunctionFacts& facts) {
  for (const Id id : facts.variables) {
    const Instruction& variable = module[id];
    if (variable.op == Code::OpVariable && !module.is_global(variable) && variable.operands().size() == 1 &&
        types[types.of(id).element].kind == Type::Kind::pointer && !facts.escaping.contains(id)) {
      pointer_variables_.insert(id);
    }
  }
  for (const Instruction* access : facts.accesses) {
    for (const Effect& effect : facts.effects_of(*access)) {
      const StaticPlace place = static_place_of(module, types, effect.pointer);
      if (!pointer_variables_.contains(place.root)) continue;
      const bool is_plain = access->op == Code::OpLoad || access->op == Code::OpStore;
      if (!is_plain || place.offset != 0 || types[effect.type].kind != Type::Kind::pointer) {
        pointer_variables_.erase(place.root);
      } else if (effect.writes) {
        inflows_[place.root].push_back((*access)[1]);
      }
    }
  }
}

void TwinPlan::plan_access(const Instruction& instruction, const Effect& effect) {
  const auto sites = kernel.sites.find(&effect);
  const auto is_wanted = [&](uint32_t site) { return std::ranges::binary_search(request.checked_sites, site); };
  if (sites == kernel.sites.end() || std::ranges::none_of(sites->second | std::views::values, is_wanted)) return;
  if (effect.form == Effect::Form::image) {
    return skip("an access to an image", instruction, "a twin of SPIR-V does not check coordinates");
  }
  // A twin leaves out an assumption that is not proven, so its slot stays empty.
  if (effect.form == Effect::Form::assumption) doubted.insert(&instruction);
  for (const auto& [caller, site] : sites->second) {
    if (effect.form != Effect::Form::assumption) slots[&effect][caller] = source.slots.size();
    source.slots.push_back({.site = site, .span = catalog.site(site).span});
  }
  if (effect.form != Effect::Form::assumption) traced.insert(effect.pointer);
}

bool TwinPlan::waits(const Instruction& instruction) const {
  return waits_for_others(instruction) ||
         (instruction.op == Code::OpFunctionCall && waiting_functions_.contains(instruction[0]));
}

// Of the phis, only a loop's counter is followed, since a branch may decide between the operands of another.
bool TwinPlan::may_depend_on_memory(const FunctionFacts& facts, Id condition) const {
  constexpr size_t kMostValues = 64;
  const auto is_counter = [&](const Instruction& phi) {
    const uint32_t from = phi.operands().size() == 4 ? facts.flow.block_of(phi[1]) : kNoBlock;
    const uint32_t other = from != kNoBlock ? facts.flow.block_of(phi[3]) : kNoBlock;
    return other != kNoBlock && facts.flow[from].loop != facts.flow[other].loop &&
           std::ranges::any_of(facts.flow[std::max(from, other)].successors, [&](uint32_t to) {
             const std::span<const Instruction> header = facts.flow[to].instructions;
             return facts.flow[to].loop == to && &phi >= header.data() && &phi <= &header.back();
           });
  };
  std::vector<Id> values{condition};
  for (size_t next = 0; next < values.size() && values.size() <= kMostValues; ++next) {
    const Instruction* at = module.find(values[next]);
    if (at == nullptr) return true;
    if (module.is_global(*at) || at->op == Code::OpLabel) continue;
    if (at->op == Code::OpFunctionParameter && is_kernel(facts)) continue;
    if (at->op == Code::OpLoad && is_built_in(module, static_place_of(module, types, (*at)[0]).root)) continue;
    const bool computes =
        at->op >= Code::OpCompositeExtract && at->op <= Code::OpBitCount && facts.effects_of(*at).empty();
    if (!computes && !(at->op == Code::OpPhi && is_counter(*at))) return true;
    for (const Id operand : at->possible_ids()) {
      if (std::ranges::count(values, operand) == 0) values.push_back(operand);
    }
  }
  return values.size() > kMostValues;
}

// A skipped read gives zero, which can keep a loop going for ever.
void TwinPlan::guard_loops(const FunctionFacts& facts) {
  const Flow& flow = facts.flow;
  std::set<uint32_t> waiting_loops;
  for (const Block& block : flow.blocks()) {
    if (std::ranges::none_of(block.instructions, [&](const Instruction& each) { return waits(each); })) continue;
    for (uint32_t loop = block.loop; loop != kNoBlock; loop = flow[loop].outer_loop) waiting_loops.insert(loop);
  }
  for (const Block& block : flow.blocks()) {
    if (block.loop == kNoBlock || block.terminator().op != Code::OpBranchConditional) continue;
    const bool stays_if_true = flow.lies_in(block.successors[0], block.loop);
    if (stays_if_true == flow.lies_in(block.successors[1], block.loop)) continue;
    if (!may_depend_on_memory(facts, block.terminator()[0])) continue;
    guards[&block.terminator()] = {static_cast<uint32_t>(source.slots.size()), stays_if_true,
                                   waiting_loops.contains(block.loop)};
    source.slots.push_back({.span = catalog.span_of(block.terminator())});
  }
}

void TwinPlan::trace_all() {
  std::vector<Id> pending(traced.begin(), traced.end());
  const auto trace = [&](Id id) {
    if (traced.insert(id).second) pending.push_back(id);
  };
  const auto trace_inflows = [&](Id id) { std::ranges::for_each(inflows_[id], trace); };
  while (!pending.empty()) {
    const Instruction& pointer = module[pending.back()];
    pending.pop_back();
    switch (derivation_of(pointer.result)) {
      case Derivation::operand:
        trace(pointer[0]);
        break;
      case Derivation::choice:
        for (const Id id : pointer.operands()) {
          if (types.of(id).kind == Type::Kind::pointer) trace(id);
        }
        break;
      case Derivation::parameter:
        trace_inflows(pointer.result);
        break;
      case Derivation::result:
        if (traced.insert(pointer[0]).second) trace_inflows(pointer[0]);
        break;
      case Derivation::companion:
        traced.insert(companion_variable_of(pointer));
        trace_inflows(companion_variable_of(pointer));
        break;
      case Derivation::look_up:
        source.looks_up_pointers = true;
        break;
      default:
        break;
    }
  }
}

Derivation TwinPlan::derivation_of(Id pointer) const {
  const Instruction& at = module[pointer];
  if (objects_.contains(pointer)) return Derivation::variable;
  if (at.op == Code::OpConstantNull || at.op == Code::OpUndef) return Derivation::nothing;
  if (at.op == Code::OpFunctionParameter) return Derivation::parameter;
  if ((at.op == Code::OpPhi || at.op == Code::OpSelect) && !module.is_global(at)) return Derivation::choice;
  if (at.op == Code::OpFunctionCall && module.function(at[0])->is_defined()) return Derivation::result;
  if (companion_variable_of(at) != 0) return Derivation::companion;
  const bool derives =
      (is_access_chain(at.op) || is_pointer_cast(at.op)) && types.of(at[0]).kind == Type::Kind::pointer;
  // LLVM may turn an integer into a pointer by adding it to NULL.
  return derives && !module.is(at[0], Code::OpConstantNull) ? Derivation::operand : Derivation::look_up;
}

Id TwinPlan::companion_variable_of(const Instruction& access) const {
  if (access.op != Code::OpLoad && access.op != Code::OpStore) return 0;
  const Id root = static_place_of(module, types, access[0]).root;
  return pointer_variables_.contains(root) ? root : 0;
}

uint32_t TwinPlan::id_of(Id variable) const {
  return objects_.at(variable) | static_cast<uint32_t>(Types::space_of(types.of(variable))) << twin_abi::kSpaceShift;
}

std::vector<Id> TwinPlan::known_variables(const FunctionFacts& facts) const {
  std::vector<Id> known;
  if (!source.looks_up_pointers) return known;
  if (is_kernel(facts)) known.assign(module_variables.begin(), module_variables.end());
  for (const Id variable : facts.variables) {
    if (!module.is_global(module[variable]) && facts.escaping.contains(variable)) known.push_back(variable);
  }
  return known;
}

void TwinPlan::skip(const std::string& what, const Instruction& instruction, const std::string& why) {
  const uint32_t line = catalog.span_of(instruction).line;
  const UncheckedPart part{line != 0 ? fmt::format("{} on line {}", what, line) : what, why};
  source.has_unchecked_accesses = true;
  if (std::ranges::count(source.unchecked_parts, part) == 0) source.unchecked_parts.push_back(part);
}

}  // namespace clvet::compiler::spirv
