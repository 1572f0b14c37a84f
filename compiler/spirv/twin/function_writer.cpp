// After its own parameters, each function but the kernel takes the context, its caller, and the origins of its traced
// pointers.
#include "compiler/spirv/twin/function_writer.hpp"

#include <algorithm>

#include "compiler/spirv/twin/origins.hpp"

namespace clvet::compiler::spirv {
namespace {

/// These only tell the driver what it may assume, which a program with a mistake may not keep to.
bool is_hint(Code op) {
  return op == Code::OpLifetimeStart || op == Code::OpLifetimeStop || op == Code::OpLoopMerge ||
         op == Code::OpSelectionMerge || op == Code::OpLoopControlINTEL;
}

spv::FunctionControlMask control_of(const Function& function) {
  const auto inlining = static_cast<uint32_t>(spv::FunctionControlMask::Inline | spv::FunctionControlMask::DontInline);
  return static_cast<spv::FunctionControlMask>(function.instructions.front()[0] & inlining);
}

class FunctionWriter {
 public:
  FunctionWriter(const TwinPlan& plan, const Runtime& runtime, Declarations& declarations, const FunctionFacts& facts,
                 std::set<Id>& kept)
      : plan_(plan),
        runtime_(runtime),
        declarations_(declarations),
        facts_(facts),
        kept_(kept),
        body_(declarations, facts.function.id(), facts.function.instructions.front().type, control_of(facts.function)) {
  }

  void write(Words& functions) {
    kept_.insert(facts_.function.id());
    for (const Instruction* parameter : facts_.function.parameters) {
      kept_.insert(body_.parameter(parameter->type, parameter->result).id);
    }
    plan_.is_kernel(facts_) ? begin_kernel() : begin_callee();
    make_variables_known();
    origins_.declare_companions(facts_);
    for (const Block& block : facts_.flow.blocks()) {
      last_labels_.push_back(declarations_.fresh());
      const auto guard = plan_.guards.find(&block.terminator());
      if (guard != plan_.guards.end() && guard->second.holds_wait)
        trips_[guard->first] = body_.variable(body_.number(0));
    }
    body_.act(Code::OpBranch, {facts_.flow[0].label()});
    for (uint32_t block = 0; block < facts_.flow.blocks().size(); ++block) write_block(block);
    origins_.complete_phis();
    body_.finish(functions);
  }

 private:
  bool takes_origin(const Instruction& parameter) const {
    return plan_.traced.contains(parameter.result) && plan_.derivation_of(parameter.result) == Derivation::parameter;
  }

  void begin_callee() {
    context_ = Context::parameters_of(body_, plan_.source.looks_up_pointers);
    caller_ = body_.parameter(declarations_.integer(64));
    for (const Instruction* parameter : facts_.function.parameters) {
      if (takes_origin(*parameter)) origins_.define(parameter->result, Origin::parameters_of(body_));
    }
  }

  /// Gives a pointer to the first word of the structure that twin_abi describes.
  Operand take_words() {
    const auto has_words = [](const Parameter& parameter) { return twin_abi::has_words(parameter.kind); };
    const size_t objects = std::ranges::count_if(plan_.kernel.info.parameters, has_words);
    const Id word = declarations_.integer(64);
    const Id array = declarations_.array(word, twin_abi::kLaunchWords + objects * twin_abi::kPlainObjectWords);
    const Id structure = declarations_.type(Code::OpTypeStruct, {array});
    const Id given = body_.parameter(declarations_.pointer(spv::StorageClass::Function, structure)).id;
    declarations_.decorate(given, spv::Decoration::FuncParamAttr,
                           {static_cast<uint32_t>(spv::FunctionParameterAttribute::ByVal)});
    declarations_.decorate(given, spv::Decoration::Alignment, {sizeof(uint64_t)});
    const Id zero = body_.number(0, 32).id;
    return body_.compute(Code::OpInBoundsPtrAccessChain, declarations_.pointer(spv::StorageClass::Function, word),
                         {given, zero, zero, zero});
  }

  void begin_kernel() {
    const Operand report_buffer = body_.parameter(Context::report_type(declarations_));
    const Operand given = take_words();
    context_.report = report_buffer[given[twin_abi::kReportOffset].load()];
    if (plan_.request.barrier_workaround == BarrierWorkaround::continuations && plan_.kernel.info.waits_for_group) {
      Runtime::ask_for_continuations(body_, context_.report);
    }
    context_.state = runtime_.begin(body_, context_.report);
    caller_ = body_.number(kNoCaller);
    if (plan_.source.looks_up_pointers) {
      const Id global_words = declarations_.pointer(spv::StorageClass::CrossWorkgroup, declarations_.integer(64));
      context_.table = body_.parameter(global_words);
      context_.amendments = body_.parameter(global_words);
      context_.known = Lookup::begin(body_, given, plan_.most_known_objects, plan_.lenient_spaces);
    }
    uint64_t word = twin_abi::kLaunchWords;
    for (uint32_t index = 0; index < facts_.function.parameters.size(); ++index) {
      const ParameterKind kind = plan_.kernel.info.parameters[index].kind;
      if (kind == ParameterKind::pointer) define_argument(index, given[word]);
      if (twin_abi::has_words(kind)) word += twin_abi::kPlainObjectWords;
    }
  }

  void define_argument(uint32_t index, Operand words) {
    constexpr uint64_t kBeforeMask = UINT64_MAX >> 8;
    constexpr uint64_t kBeforeSign = kBeforeMask / 2 + 1;
    const Id pointer = facts_.function.parameters[index]->result;
    const auto space = static_cast<uint32_t>(plan_.kernel.info.parameters[index].space);
    const Operand packed = words[twin_abi::kBeforeAndFlags].load();
    const Operand flags = (packed & ~kBeforeMask) >> twin_abi::kFlagsShift;
    origins_.define(pointer, {((packed + kBeforeSign) & kBeforeMask) - kBeforeSign, words[twin_abi::kSize].load(),
                              flags | (index | space << twin_abi::kSpaceShift)});
    if (plan_.source.looks_up_pointers) make_known(pointer);
  }

  void make_variables_known() {
    const std::vector<Id> variables = plan_.known_variables(facts_);
    if (!variables.empty()) known_before_ = Lookup::length(context_.known).load();
    for (const Id variable : variables) make_known(variable);
  }

  void make_known(Id id) {
    const Operand pointer = origins_.value(id);
    const Type& type = plan_.types.of(id);
    const AddressSpace space = Types::space_of(type);
    Operand generic = pointer;
    if (plan_.module.has_capability(spv::Capability::GenericPointer) &&
        (space == AddressSpace::private_ || space == AddressSpace::local)) {
      generic = body_.compute(Code::OpPtrCastToGeneric, declarations_.pointer(spv::StorageClass::Generic, type.element),
                              {id});
    }
    Lookup::make_known(context_.known, pointer, generic, origins_.of(id));
  }

  // Checks split a block, so each ends in a new label that phis can name beforehand.
  void write_block(uint32_t number) {
    const Block& block = facts_.flow[number];
    body_.start_block(block.label());
    for (const Instruction& instruction : block.instructions.subspan(1, block.instructions.size() - 2)) {
      if (plan_.module.is_commentary(instruction) || is_hint(instruction.op)) continue;
      if (plan_.doubted.contains(&instruction)) continue;
      Words sources;
      if (instruction.op == Code::OpPhi) sources = sources_of(instruction);
      write_instruction(instruction, sources);
      origins_.follow(instruction, sources);
      // The result of an instruction that is newer than the grammar would be its second operand.
      kept_.insert(instruction.is_known() || instruction.operands().size() < 2 ? instruction.result : instruction[1]);
    }
    const Words terminator = rewrite_terminator(block.terminator());
    body_.go_to(last_labels_[number]);
    append(body_.code, terminator);
  }

  Words sources_of(const Instruction& phi) const {
    Words sources;
    for (size_t at = 0; at < phi.operands().size(); at += 2) {
      const uint32_t from = facts_.flow.block_of(phi[at + 1]);
      if (from != kNoBlock) append(sources, Words{phi[at], last_labels_[from]});
    }
    return sources;
  }

  void write_instruction(const Instruction& instruction, const Words& sources) {
    Code op = instruction.op;
    Words operands(instruction.words().begin() + 1, instruction.words().end());
    if (op == Code::OpVariable) return append(body_.variables, instruction.words());
    if (op == Code::OpInBoundsAccessChain) op = Code::OpAccessChain;
    if (op == Code::OpInBoundsPtrAccessChain) op = Code::OpPtrAccessChain;
    if (op == Code::OpPhi) {
      operands.resize(2);
      append(operands, sources);
    }
    if (op == Code::OpFunctionCall && plan_.module.function(instruction[0])->is_defined()) {
      for (const Operand& argument : hidden_arguments(instruction)) operands.push_back(argument.id);
    }
    std::optional<Operand> happens;
    for (const Effect& effect : facts_.effects_of(instruction)) {
      if (!plan_.slots.contains(&effect)) continue;
      const Operand passes = check(instruction, effect);
      happens = happens ? *happens && passes : passes;
    }
    if (!happens) return body_.act(op, operands);
    write_checked(instruction, std::move(operands), *happens);
  }

  std::vector<Operand> hidden_arguments(const Instruction& call) {
    const auto own = plan_.kernel.users_calls.find(&call);
    std::vector<Operand> arguments{own != plan_.kernel.users_calls.end() ? body_.number(own->second) : caller_};
    for (size_t index = 0; const Instruction* parameter : plan_.module.function(call[0])->parameters) {
      ++index;
      if (takes_origin(*parameter)) std::ranges::copy(origins_.of(call[index]).parts(), std::back_inserter(arguments));
    }
    return context_.followed_by(std::move(arguments));
  }

  Operand check(const Instruction& instruction, const Effect& effect) {
    Operand slot;
    for (const auto& [caller, number] : plan_.slots.at(&effect)) {
      slot = slot.id == 0 ? body_.number(number) : caller_.is(caller).select(body_.number(number), slot);
    }
    Origin origin = origins_.of(effect.pointer);
    Operand address = origins_.value(effect.pointer).address();
    if (effect.index != 0) {
      const Operand bytes = origins_.value(effect.index).resized(64) * effect.stride;
      origin.offset = origin.offset + bytes;
      address = address + bytes;
    }
    const bool is_counted = effect.form == Effect::Form::counted;
    return runtime_.check(context_, effect, slot, origin, address,
                          is_counted ? counted_width(instruction, effect) : body_.number(effect.width));
  }

  Operand counted_width(const Instruction& instruction, const Effect& effect) {
    constexpr uint64_t kTooWide = uint64_t{1} << 62;
    const Operand count = origins_.value(instruction[effect.count_operand]).resized(64);
    const Operand apart = effect.apart != 0 ? origins_.value(effect.apart).resized(64) : body_.number(1);
    const Operand most = body_.number(kTooWide / effect.stride) / apart.is(0).select(apart.like(1), apart);
    const Operand width = (count <= most).choose(((count - 1) * apart + 1) * effect.stride, kTooWide);
    return (!count.is(0)).choose(width, 0);
  }

  /// `operands` start with the type and the result, if the instruction has them.
  void write_checked(const Instruction& instruction, Words operands, Operand happens) {
    const Effect& effect = facts_.effects_of(instruction).front();
    if (effect.form == Effect::Form::counted) {
      // A copy of nothing still gives its event, and no work-item branches round what its group must do together.
      const Operand count = origins_.value(instruction[effect.count_operand]);
      const Operand none{&body_, declarations_.value(Code::OpConstantNull, count.type), count.type};
      operands[operands.size() - instruction.operands().size() + effect.count_operand] = happens.select(count, none).id;
      return body_.act(instruction.op, operands);
    }
    const bool has_value = instruction.type != 0 && !plan_.module.is(instruction.type, Code::OpTypeVoid);
    if (has_value) operands[1] = declarations_.fresh();
    const Id before = body_.block();
    Id performed = 0;
    body_.when(happens, [&] {
      performed = body_.block();
      body_.act(instruction.op, operands);
    });
    if (!has_value) return;
    body_.act(Code::OpPhi,
              {instruction.type, instruction.result, operands[1], performed, zero_of(instruction.type), before});
    declarations_.renamed[instruction.result] = operands[1];
  }

  Id zero_of(Id type) {
    const Type::Kind kind = plan_.types[type].kind;
    return declarations_.value(
        kind == Type::Kind::handle || kind == Type::Kind::other ? Code::OpUndef : Code::OpConstantNull, type);
  }

  Words rewrite_terminator(const Instruction& end) {
    Words words(end.words().begin(), end.words().end());
    if (const auto guard = plan_.guards.find(&end); guard != plan_.guards.end()) {
      const auto staying = [&](Operand condition) { return guard->second.stays_if_true ? condition : !condition; };
      const Operand* trips = guard->second.holds_wait ? &trips_.at(&end) : nullptr;
      words[1] = staying(runtime_.goes_on(context_, guard->second.slot, staying(origins_.value(end[0])), trips)).id;
    }
    if (end.op != Code::OpReturn && end.op != Code::OpReturnValue && end.op != Code::OpUnreachable) return words;
    if (known_before_.id != 0) Lookup::length(context_.known).store(known_before_);
    const Id type = facts_.function.instructions.front().type;
    if (plan_.module.is(type, Code::OpTypeVoid)) {
      append(words = {}, Code::OpReturn, {});
      return words;
    }
    if (end.op == Code::OpReturnValue && plan_.traced.contains(facts_.function.id())) {
      origins_.of(end[0]).store(context_.state[kReturnedOrigin]);
    }
    append(words = {}, Code::OpReturnValue, {end.op == Code::OpReturnValue ? end[0] : zero_of(type)});
    return words;
  }

  const TwinPlan& plan_;
  const Runtime& runtime_;
  Declarations& declarations_;
  const FunctionFacts& facts_;
  std::set<Id>& kept_;
  Body body_;
  Context context_;
  Origins origins_{plan_, runtime_.lookup, body_, context_};
  Operand caller_;
  Operand known_before_;
  std::vector<Id> last_labels_;
  std::map<const Instruction*, Operand> trips_;
};

}  // namespace

void write_function(const TwinPlan& plan, const Runtime& runtime, Declarations& declarations,
                    const FunctionFacts& facts, Words& functions, std::set<Id>& kept) {
  FunctionWriter(plan, runtime, declarations, facts, kept).write(functions);
}

}  // namespace clvet::compiler::spirv
