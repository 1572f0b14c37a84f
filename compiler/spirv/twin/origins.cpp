#include "compiler/spirv/twin/origins.hpp"

namespace clvet::compiler::spirv {

// This writes no code, since it is also asked for the operands of phis.
Origin Origins::of(Id pointer) {
  if (const auto found = origins_.find(pointer); found != origins_.end()) return found->second;
  const StaticPlace place = static_place_of(plan_.module, plan_.types, pointer);
  const Derivation derivation = plan_.derivation_of(place.root);
  const Operand offset = body_.number(place.offset.value_or(0));
  if (derivation == Derivation::variable && place.offset) {
    const uint64_t size = plan_.types[plan_.types.of(place.root).element].size;
    if (size == 0) throw CannotRewrite("it has a variable whose size clvet does not know");
    return {offset, body_.number(size), body_.number(plan_.id_of(place.root))};
  }
  if (derivation == Derivation::nothing) return {offset, body_.number(0), body_.number(twin_abi::kNoObject)};
  if (derivation != Derivation::look_up) throw CannotRewrite("it makes a pointer in a way that clvet cannot follow");
  return {offset, body_.number(0), body_.number(twin_abi::kUntraced | kGuessed)};
}

void Origins::declare_companions(const FunctionFacts& facts) {
  for (const Instruction* access : facts.accesses) {
    const Id variable = plan_.companion_variable_of(*access);
    if (!plan_.traced.contains(access->result) || variable == 0 || companions_.contains(variable)) continue;
    companions_[variable] = body_.words_variable(kOriginWords);
    Origin{body_.number(0), body_.number(0), body_.number(twin_abi::kNoObject)}.store(companions_[variable]);
  }
}

void Origins::follow(const Instruction& instruction, const Words& sources) {
  const auto companion = companions_.find(plan_.companion_variable_of(instruction));
  if (instruction.op == Code::OpStore && companion != companions_.end()) of(instruction[1]).store(companion->second);
  const Id pointer = instruction.result;
  if (!plan_.traced.contains(pointer)) return;
  switch (plan_.derivation_of(pointer)) {
    case Derivation::operand:
      return define(pointer, advance(of(instruction[0]), instruction));
    case Derivation::choice:
      if (instruction.op == Code::OpPhi) return define(pointer, open_phi(sources));
      return define(pointer, either(value(instruction[0]), of(instruction[1]), of(instruction[2])));
    case Derivation::result:
      return define(pointer, Origin::load(context_.state[kReturnedOrigin]));
    case Derivation::companion:
      return define(pointer, Origin::load(companion->second));
    case Derivation::look_up:
      return define(pointer,
                    lookup_.origin_of(context_, value(pointer).address(), Types::space_of(plan_.types.of(pointer))));
    default:
      return;
  }
}

Origin Origins::advance(Origin origin, const Instruction& step) {
  if (!is_access_chain(step.op)) return origin;
  const ChainOffset offset = plan_.types.offset_of(step);
  if (offset.bytes != 0) origin.offset = origin.offset + offset.bytes;
  for (const auto& [index, stride] : offset.scaled) {
    const bool is_wide = plan_.types.of(index).bits == 64;
    const Operand wide = is_wide ? value(index) : body_.compute(Code::OpSConvert, origin.offset.type, {index});
    origin.offset = origin.offset + wide * stride;
  }
  return origin;
}

Origin Origins::open_phi(const Words& sources) {
  const auto open = [&](size_t part) {
    const Operand phi = body_.compute(Code::OpPhi, body_.declarations.integer(64), sources);
    phis_.push_back({body_.code.size() - sources.size(), part, sources});
    return phi;
  };
  return {open(0), open(1), open(2)};
}

void Origins::complete_phis() {
  for (const OpenPhi& phi : phis_) {
    for (size_t at = 0; at < phi.sources.size(); at += 2) {
      body_.code[phi.position + at] = of(phi.sources[at]).parts()[phi.part].id;
    }
  }
}

}  // namespace clvet::compiler::spirv
