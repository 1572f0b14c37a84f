#include "compiler/spirv/summary/machine.hpp"

#include <algorithm>

#include "compiler/algebra/functions.hpp"
#include "compiler/spirv/catalog/signature.hpp"

namespace clvet::compiler::spirv {
namespace {

using Target = SummaryAccess::Target;

constexpr uint64_t kStepsPerInstruction = 24;
constexpr int kDeepestConstant = 256;
constexpr uint64_t kLargestFollowedConstant = 16384;

std::optional<Op> leaf_of(spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  static const std::map<spv::BuiltIn, Op> leaves{{GlobalInvocationId, Op::global_id},
                                                 {LocalInvocationId, Op::local_id},
                                                 {WorkgroupId, Op::group_id},
                                                 {WorkgroupSize, Op::local_size},
                                                 {EnqueuedWorkgroupSize, Op::enqueued_local_size},
                                                 {NumWorkgroups, Op::group_count},
                                                 {GlobalSize, Op::global_size},
                                                 {GlobalOffset, Op::global_offset}};
  const auto found = leaves.find(built_in);
  return found != leaves.end() ? std::optional(found->second) : std::nullopt;
}

bool gives_all_the_same(const Instruction& collective) {
  return collective.op <= Code::OpGroupBroadcast || collective[1] == static_cast<uint32_t>(spv::GroupOperation::Reduce);
}

Scalar sampler_with(NodeId bits, const Module& module) {
  return {.type = {32, false}, .size = static_cast<uint8_t>(module.pointer_size()), .number = bits};
}

}  // namespace

Machine::Machine(const Catalog& catalog, const Kernel& kernel, StepBudget& budget, KernelInfo& info)
    : graph(budget),
      effect_log(budget),
      bits(graph, state, effect_log, catalog.module, catalog.types, info.parameters),
      operations(graph, bits, catalog.module, catalog.types, [this](Id id) { return value_of(id); }),
      catalog_(catalog),
      module_(catalog.module),
      types_(catalog.types),
      kernel_(kernel),
      info_(info) {
  // What is opaque in them must not seem to vary with a loop, so they are made before any.
  for (const FunctionFacts* facts : kernel.functions) {
    for (const Id variable : facts->variables) {
      if (module_.is_global(module_[variable])) value_of(variable);
    }
  }
}

Value Machine::value_of(Id id) {
  if (const auto slot = slots_.find(id); slot != slots_.end()) {
    if (const Value* held = state.variable(slot->second)) return *held;
  } else if (const auto known = values_.find(id); known != values_.end()) {
    return known->second;
  }
  const Instruction* defined = module_.find(id);
  if (defined == nullptr || !module_.is_global(*defined) || defined->op == Code::OpUndef) {
    return bits.as_type({}, types_.of(id));
  }
  if (++depth_of_constants_ > kDeepestConstant) throw CannotSummarise("its constants are nested too deeply");
  Value value = value_of_global(*defined);
  --depth_of_constants_;
  return values_[id] = std::move(value);
}

Value Machine::value_of_global(const Instruction& global) {
  const Type& type = types_[global.type];
  if (const std::optional<uint64_t> number = module_.constant(global.result)) {
    return bits.build(type, [&](uint64_t) { return graph.constant(*number); });
  }
  if (global.op == Code::OpConstantNull) return bits.zero(global.type);
  if (global.op == Code::OpConstantSampler) return {sampler_with(graph.constant(sampler_bits_of(global)), module_)};
  if (global.op != Code::OpVariable) return operations.evaluate(global);

  const Id id = global.result;
  const std::optional<uint32_t> built_in = module_.decoration(id, spv::Decoration::BuiltIn);
  const uint32_t object = built_in ? bits.add_object({.size = types_[type.element].size}) : add_variable(id, false);
  values_[id] = bits.pointer_to(bits.start_of(object));
  const bool is_constant =
      Types::space_of(type) == AddressSpace::constant || module_.decoration(id, spv::Decoration::Constant);
  if (built_in) {
    bits.set_constant(object, value_of_built_in(static_cast<spv::BuiltIn>(*built_in), types_[type.element]));
  } else if (is_constant && global.operands().size() > 1 && types_[type.element].size <= kLargestFollowedConstant) {
    bits.set_constant(object, value_of(global[1]));
  }
  return values_[id];
}

Value Machine::value_of_built_in(spv::BuiltIn built_in, const Type& type) {
  using enum spv::BuiltIn;
  const IntType size_type{static_cast<uint8_t>(module_.pointer_size() * 8), false};
  return bits.build(type, [&](uint64_t lane) {
    if (const std::optional<Op> leaf = leaf_of(built_in); leaf && lane < 3) return graph.leaf(*leaf, size_type, lane);
    if (built_in == WorkDim) return graph.leaf(Op::dimensions, {32, false}, 0);
    if (built_in == GlobalLinearId) return linear_id(graph, Op::global_id, size_type);
    if (built_in == LocalInvocationIndex) return linear_id(graph, Op::local_id, size_type);
    // No device has a work-group with more members than this.
    const bool counts_members = built_in >= SubgroupSize && built_in <= SubgroupLocalInvocationId;
    return counts_members ? graph.opaque({24, false}) : kNoNode;
  });
}

uint32_t Machine::add_variable(Id id, bool is_exposed) {
  const Type& pointer = types_.of(id);
  const uint64_t size = types_[pointer.element].size;
  const std::optional<uint32_t> number = catalog_.variable_of(id);
  return objects_[id] = bits.add_object({.target = number && size != 0 ? Target::variable : Target::unknown,
                                         .index = number.value_or(0),
                                         .alignment = alignment_of_variable(module_, types_, id),
                                         .size = size,
                                         .is_private = !module_.is_global(module_[id]),
                                         .is_exposed = is_exposed});
}

void Machine::define(Id id, Value value) {
  if (const auto slot = slots_.find(id); slot != slots_.end())
    return state.set_variable(slot->second, std::move(value));
  values_[id] = std::move(value);
}

uint32_t Machine::slot_of(Id id) {
  const auto [slot, is_new] = slots_.try_emplace(id);
  if (is_new) slot->second = bits.add_object({.is_private = true});
  return slot->second;
}

void Machine::create_variable(Id id, const FunctionFacts& owner, Value contents) {
  if (!objects_.contains(id)) add_variable(id, owner.escaping.contains(id));
  bits.create(objects_[id], std::move(contents));
  define(id, bits.pointer_to(bits.start_of(objects_[id])));
}

void Machine::define_kernel_parameters() {
  const FunctionFacts& facts = *kernel_.functions.front();
  for (uint32_t index = 0; index < facts.function.parameters.size(); ++index) {
    const Instruction& declared = *facts.function.parameters[index];
    const ParameterKind kind = info_.parameters[index].kind;
    if (is_variable(module_, declared.result)) {
      create_variable(declared.result, facts, bits.of_argument(index, types_[declared.type].element));
    } else if (kind == ParameterKind::pointer || kind == ParameterKind::image) {
      const Target target = kind == ParameterKind::image ? Target::image : Target::parameter;
      define(declared.result, bits.pointer_to(bits.start_of(bits.add_object({.target = target, .index = index}))));
    } else if (kind == ParameterKind::sampler) {
      define(declared.result, {sampler_with(graph.leaf(Op::sampler, {32, false}, index), module_)});
    } else {
      define(declared.result, bits.of_argument(index, declared.type));
    }
  }
}

Place Machine::place_of(const Effect& effect) {
  const Place place = bits.pointee(extract(value_of(effect.pointer), 0, module_.pointer_size()));
  const bool is_indexed = effect.form == Effect::Form::fixed && effect.index != 0;
  return is_indexed ? bits.advance(place, operations.number(effect.index), effect.stride) : place;
}

RecordedAccess& Machine::record(const Instruction& instruction, const Effect& effect, uint32_t site) {
  const Place place = effect.form == Effect::Form::assumption ? bits.pointee({}) : place_of(effect);
  RecordedAccess& recorded = trace.accesses.emplace_back();
  recorded.object = place.object;
  recorded.alignment = effect.alignment;
  SummaryAccess& access = recorded.access;
  access = {.site = site,
            .object = static_cast<uint32_t>(catalog_.site(site).space),
            .reads = effect.reads,
            .writes = effect.writes,
            .guard = state.guard()};
  if (effect.form == Effect::Form::assumption) {
    if (effect.index != 0) access.guard = graph.both(access.guard, graph.invert(operations.number(effect.index)));
    return recorded;
  }
  if (effect.form == Effect::Form::image) {
    locate_texel(effect, recorded);
    return recorded;
  }
  NodeId width = graph.constant(effect.width);
  if (effect.form == Effect::Form::counted) {
    const NodeId count = operations.unsigned_number(instruction[effect.count_operand]);
    const NodeId apart = effect.apart != 0 ? operations.unsigned_number(effect.apart) : Graph::kTrue;
    const NodeId last = graph.binary(Op::multiply, graph.binary(Op::subtract, count, Graph::kTrue), apart);
    width = graph.binary(Op::multiply, graph.binary(Op::add, last, Graph::kTrue), graph.constant(effect.stride));
    access.guard = graph.both(access.guard, graph.nonzero(count));
    access.is_sparse = apart != Graph::kTrue;
  }
  access.is_sparse |= instruction.op != Code::OpCopyMemorySized && types_[effect.type].kind > Type::Kind::vector;
  access.offset = place.offset;
  access.end = graph.binary(Op::add, place.offset, width);
  return recorded;
}

void Machine::locate_texel(const Effect& effect, RecordedAccess& recorded) {
  SummaryAccess& access = recorded.access;
  const Id type = module_.type_of(effect.pointer);
  const bool is_sampled = module_.is(type, Code::OpTypeSampledImage);
  access.float_coordinates = types_.lane_of(types_.of(effect.index)).kind == Type::Kind::floating;
  if (is_sampled) {
    const Value sampled = value_of(effect.pointer);
    const Scalar* sampler = scalar_at(sampled, module_.pointer_size());
    access.sampler = sampler != nullptr ? sampler->number : graph.opaque({32, false});
  }
  for (uint32_t axis = 0; axis < checked_coordinates(image_type_of(module_, type), is_sampled); ++axis) {
    access.coordinates[axis] = operations.number(effect.index, axis);
  }
}

void Machine::record_effects(const Instruction& instruction, const FunctionFacts& facts, Caller caller) {
  const std::span<const Effect> effects = facts.effects_of(instruction);
  for (const Effect& effect : effects) {
    const uint32_t site = kernel_.site_of(effect, caller);
    if (site == kNoSite) continue;
    const bool copies = effects.size() == 2 || facts.only_stored.contains(instruction.result);
    record(instruction, effect, site).access.only_copies = copies && effect.reads;
  }
}

/// Gives the instruction's result.
Value Machine::move_memory(const Instruction& instruction, std::span<const Effect> effects) {
  const Type& type = types_[instruction.type];
  if (instruction.op == Code::OpLoad) return bits.load(place_of(effects[0]), type);
  Value moved;
  if (instruction.op == Code::OpStore) moved = value_of(instruction[1]);
  if (effects.size() == 2 && effects[0].width != 0) moved = bits.load_bytes(place_of(effects[0]), effects[0].width);
  const Effect& last = effects.back();
  if (last.writes && last.form <= Effect::Form::counted) {
    Place target = place_of(last);
    if (last.width == 0) target.offset = graph.opaque(kLong);
    bits.store(target, last.width, extract(moved, 0, last.width), Types::space_of(types_.of(last.pointer)));
  }
  return bits.as_type({}, type);
}

void Machine::execute(const Instruction& instruction, const FunctionFacts& facts, Caller caller) {
  graph.spend(kStepsPerInstruction);
  if (trace.accesses.size() > Trace::kMaxAccesses) throw StepBudget::Exhausted();
  if (instruction.op == Code::OpVariable) {
    return create_variable(instruction.result, facts,
                           instruction.operands().size() > 1 ? value_of(instruction[1]) : Value());
  }
  const std::span<const Effect> effects = facts.effects_of(instruction);
  const size_t earlier_accesses = trace.accesses.size();
  record_effects(instruction, facts, caller);
  Value result;
  if (!effects.empty()) {
    result = move_memory(instruction, effects);
  } else if (instruction.type != 0) {
    result = operations.evaluate(instruction);
  }
  for (const Scalar& scalar : result) {
    if (graph[scalar.number].op != Op::opaque || scalar.kind != Scalar::Kind::integer) continue;
    if (instruction.op == Code::OpLoad && trace.accesses.size() > earlier_accesses) {
      trace.accesses.back().values.push_back({.offset = scalar.offset, .node = scalar.number});
    }
    if (is_group_instruction(module_, instruction) && gives_all_the_same(instruction))
      group_results_.push_back(scalar.number);
  }
  if (is_group_instruction(module_, instruction)) note_group_call(instruction);
  if (instruction.type != 0) define(instruction.result, std::move(result));
}

void Machine::note_group_call(const Instruction& instruction) {
  const auto [entry, is_new] = group_calls_.try_emplace(&instruction, info_.group_calls.size());
  const bool is_barrier = instruction.op == Code::OpControlBarrier;
  if (is_new)
    info_.group_calls.push_back({catalog_.span_of(instruction), is_barrier ? "barrier" : "a work-group function"});
  trace.group_calls.push_back({entry->second, state.guard()});
}

// As in OpenCL C, what the whole group loads from one address of shared memory counts as one value.
std::vector<NodeId> Machine::uniform_data() const {
  std::vector<NodeId> uniform = group_results_;
  std::unordered_map<NodeId, bool> known;
  for (const NodeId node : uniform) known[node] = true;
  const auto is_uniform = [&](const auto& self, NodeId node) -> bool {
    if (node == kNoNode) return true;
    if (const auto found = known.find(node); found != known.end()) return found->second;
    const Op op = graph[node].op;
    const auto holds = [&](NodeId operand) { return self(self, operand); };
    const bool result = op != Op::opaque && op != Op::global_id && op != Op::local_id &&
                        std::ranges::all_of(graph[node].operands, holds);
    return known[node] = result;
  };
  for (const RecordedAccess& recorded : trace.accesses) {
    const std::optional<Wide> object = graph.known(recorded.object);
    if (!object || bits.object(*object).is_private || !is_uniform(is_uniform, recorded.access.offset)) continue;
    for (const NamedValue& value : recorded.values) {
      known[value.node] = true;
      uniform.push_back(value.node);
    }
  }
  return uniform;
}

AccessSummary Machine::finish() {
  AccessSummary summary{.barriers = find_divergence(graph, trace.group_calls, uniform_data())};
  summary = pack(graph, trace.accesses, bits.objects(), std::move(summary), trace.invariants, /*keeps_notes=*/true);
  // An embedded pointer has no type of its own, so it takes that of what is read or written through it.
  for (const SummaryAccess& access : summary.accesses) {
    if (access.target != Target::parameter || !info_.parameters[access.object].embedding) continue;
    const TypeInfo& accessed = catalog_.site(access.site).type;
    info_.parameters[access.object].type = {.name = accessed.name, .size = accessed.size};
  }
  return summary;
}

}  // namespace clvet::compiler::spirv
