#include "compiler/spirv/twin/builder.hpp"

#include <cstring>

#include "common/kernel/twin_source.hpp"

namespace clvet::compiler::spirv {

void append(Words& to, Code op, const Words& operands) {
  if (operands.size() >= spv::OpCodeMask) throw CannotRewrite("an instruction would be too long");
  to.push_back((operands.size() + 1) << spv::WordCountShift | static_cast<uint32_t>(op));
  append(to, operands);
}

void append(Words& to, std::span<const uint32_t> words) { to.insert(to.end(), words.begin(), words.end()); }

Words with_text(Words operands, std::string_view text) {
  const size_t start = operands.size();
  operands.resize(start + text.size() / sizeof(uint32_t) + 1);
  std::memcpy(&operands[start], text.data(), text.size());
  return operands;
}

Declarations::Declarations(const Module& module) : module_(module), bound_(module.header()[Module::kBoundWord]) {
  for (const Instruction& each : module.globals()) {
    const bool is_plain_type = each.op >= Code::OpTypeVoid && each.op <= Code::OpTypeVector;
    if (is_plain_type || each.op == Code::OpTypePointer || each.op == Code::OpTypeFunction) {
      declared_.try_emplace({each.op, {each.operands().begin(), each.operands().end()}}, each.result);
    }
    if (each.op == Code::OpTypePointer) pointees_[each.result] = each[1];
    if (const auto which = module.decoration(each.result, spv::Decoration::BuiltIn)) {
      built_ins_[static_cast<spv::BuiltIn>(*which)] = each.result;
    }
  }
}

Id Declarations::type(Code op, const Words& operands) {
  const auto [entry, is_new] = declared_.try_emplace({op, operands}, bound_);
  if (!is_new) return entry->second;
  Words all{fresh()};
  append(all, operands);
  append(globals, op, all);
  if (op == Code::OpTypePointer) pointees_[entry->second] = operands[1];
  return entry->second;
}

Id Declarations::constant(Id type, uint64_t number) {
  if (type == boolean()) return value(number != 0 ? Code::OpConstantTrue : Code::OpConstantFalse, type);
  Words literal{static_cast<uint32_t>(number)};
  if (type == integer(64)) literal.push_back(number >> 32);
  return value(Code::OpConstant, type, literal);
}

Id Declarations::value(Code op, Id type, const Words& operands) {
  Words all{type, 0};
  append(all, operands);
  const auto [entry, is_new] = declared_.try_emplace({op, all}, bound_);
  if (!is_new) return entry->second;
  all[1] = fresh();
  append(globals, op, all);
  return entry->second;
}

Id Declarations::built_in(spv::BuiltIn which, std::string_view name) {
  Id& variable = built_ins_[which];
  if (variable == 0) {
    const Id sizes = type(Code::OpTypeVector, {integer(module_.pointer_size() * 8), 3});
    const Id type = pointer(spv::StorageClass::Input, sizes);
    variable = fresh();
    append(globals, Code::OpVariable, {type, variable, static_cast<uint32_t>(spv::StorageClass::Input)});
    decorate(variable, spv::Decoration::BuiltIn, {static_cast<uint32_t>(which)});
    decorate(variable, spv::Decoration::Constant, {});
    Words linkage = with_text({}, "__spirv_BuiltIn" + std::string(name));
    linkage.push_back(static_cast<uint32_t>(spv::LinkageType::Import));
    decorate(variable, spv::Decoration::LinkageAttributes, linkage);
  }
  inputs.insert(variable);
  return variable;
}

void Declarations::decorate(Id id, spv::Decoration decoration, const Words& operands) {
  Words all{id, static_cast<uint32_t>(decoration)};
  append(all, operands);
  append(annotations, Code::OpDecorate, all);
}

Operand Operand::like(uint64_t number) const { return {body, body->declarations.constant(type, number), type}; }

Operand Operand::combine(Code op, Operand other) const { return body->compute(op, type, {id, other.id}); }

Operand Operand::compare(Code op, Operand other) const {
  return body->compute(op, body->declarations.boolean(), {id, other.id});
}

Operand Operand::resized(uint32_t bits) const {
  const Id wanted = body->declarations.integer(bits);
  return wanted == type ? *this : body->compute(Code::OpUConvert, wanted, {id});
}

Operand Operand::operator!() const { return body->compute(Code::OpLogicalNot, type, {id}); }

Operand Operand::select(Operand if_true, Operand if_false) const {
  return body->compute(Code::OpSelect, if_true.type, {id, if_true.id, if_false.id});
}

Operand Operand::operator[](uint64_t index) const { return (*this)[body->number(index)]; }

Operand Operand::operator[](Operand index) const { return body->compute(Code::OpPtrAccessChain, type, {id, index.id}); }

Operand Operand::load() const { return body->compute(Code::OpLoad, body->declarations.pointee_of(type), {id}); }

void Operand::store(Operand value) const { body->act(Code::OpStore, {id, value.id}); }

void Operand::store(uint64_t number) const {
  body->act(Code::OpStore, {id, body->declarations.constant(body->declarations.pointee_of(type), number)});
}

Operand Operand::address() const { return body->compute(Code::OpConvertPtrToU, body->declarations.integer(64), {id}); }

Body::Body(Declarations& declarations, Id id, Id result_type, spv::FunctionControlMask control)
    : declarations(declarations),
      id_(id),
      result_type_(result_type),
      control_(control),
      signature_{result_type},
      entry_(declarations.fresh()),
      block_(entry_) {}

Operand Body::parameter(Id type, Id id) {
  if (id == 0) id = declarations.fresh();
  signature_.push_back(type);
  append(parameters_, Code::OpFunctionParameter, {type, id});
  return {this, id, type};
}

Operand Body::variable(Id type) {
  const Operand added{this, declarations.fresh(), declarations.pointer(spv::StorageClass::Function, type)};
  append(variables, Code::OpVariable, {added.type, added.id, static_cast<uint32_t>(spv::StorageClass::Function)});
  return added;
}

Operand Body::variable(Operand initial) {
  const Operand added = variable(initial.type);
  added.store(initial);
  return added;
}

Operand Body::words_variable(uint32_t count) {
  const Id word = declarations.integer(64);
  return compute(Code::OpInBoundsPtrAccessChain, declarations.pointer(spv::StorageClass::Function, word),
                 {variable(declarations.array(word, count)).id, number(0).id, number(0).id});
}

Operand Body::number(uint64_t value, uint32_t bits) { return Operand{this, 0, declarations.integer(bits)}.like(value); }

Operand Body::truth(bool value) { return Operand{this, 0, declarations.boolean()}.like(value ? 1 : 0); }

Operand Body::compute(Code op, Id type, const Words& operands) {
  Words all{type, declarations.fresh()};
  append(all, operands);
  act(op, all);
  return {this, all[1], type};
}

Operand Body::call(Id function, Id result_type, const std::vector<Operand>& arguments) {
  Words operands{function};
  for (const Operand& argument : arguments) operands.push_back(argument.id);
  return compute(Code::OpFunctionCall, result_type, operands);
}

void Body::start_block(Id label) {
  act(Code::OpLabel, {label});
  block_ = label;
}

void Body::go_to(Id label) {
  if (block_ != 0) act(Code::OpBranch, {label});
  start_block(label);
}

void Body::give(Operand result) {
  act(Code::OpReturnValue, {result.id});
  block_ = 0;
}

void Body::when(Operand condition, const std::function<void()>& then) {
  const Id taken = declarations.fresh();
  const Id after = declarations.fresh();
  act(Code::OpBranchConditional, {condition.id, taken, after});
  start_block(taken);
  then();
  go_to(after);
}

void Body::repeat_while(const std::function<Operand()>& condition, const std::function<void()>& round) {
  const Id header = declarations.fresh();
  go_to(header);
  when(condition(), [&] {
    round();
    act(Code::OpBranch, {header});
    block_ = 0;
  });
}

void Body::finish(Words& functions) {
  const Id type = declarations.type(Code::OpTypeFunction, signature_);
  declarations.functions.push_back(id_);
  append(functions, Code::OpFunction, {result_type_, id_, static_cast<uint32_t>(control_), type});
  append(functions, parameters_);
  append(functions, Code::OpLabel, {entry_});
  append(functions, variables);
  append(functions, code);
  append(functions, Code::OpFunctionEnd, {});
}

}  // namespace clvet::compiler::spirv
