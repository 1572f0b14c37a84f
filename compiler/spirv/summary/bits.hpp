// Models values by their bits. SPIR-V gives an integer no sign, so each is held as the signed number with its bits, and
// an operation that takes it as unsigned converts it first. Floats are not followed.
#pragma once

#include "compiler/algebra/object_memory.hpp"
#include "compiler/spirv/module/types.hpp"

namespace clvet::compiler::spirv {

inline IntType int_type_of(const Type& lane) {
  return lane.kind == Type::Kind::boolean ? kBoolean : IntType{static_cast<uint8_t>(lane.bits), true};
}

class Bits : public ObjectMemory {
 public:
  /// A pointer that is found in the bytes of an argument is added to the parameters.
  Bits(Graph& graph, State& state, EffectLog& effects, const Module& module, const Types& types,
       std::vector<Parameter>& parameters)
      : ObjectMemory(graph, state, effects, module.pointer_size() * 8), types_(types), parameters_(parameters) {}

  /// Gives one lane of a value as an integer, which is opaque if nothing is known of it.
  NodeId number(const Value& value, const Type& type, uint64_t lane = 0);
  NodeId as_unsigned(NodeId number, uint32_t bits) {
    return graph_.convert(number, {static_cast<uint8_t>(bits), false});
  }
  /// Builds an integer or a boolean, or a vector of those. `make` gives kNoNode for a lane that is not known.
  Value build(const Type& type, const std::function<NodeId(uint64_t)>& make);
  /// Reads some bytes as a type. Integers and pointers that are not known get opaque nodes, so that all uses agree.
  Value as_type(const Value& bytes, const Type& type, uint64_t offset = 0);

  Value zero(Id type);
  Value of_argument(uint32_t parameter, Id type);
  /// Gives what is known of the bytes at a place.
  Value load_bytes(Place place, uint64_t size);
  Value load(Place place, const Type& type);

 private:
  NodeId gather(const Value& bytes, uint64_t offset, uint8_t size);
  Place place_at(NodeId address);

  const Types& types_;
  std::vector<Parameter>& parameters_;
  std::map<NodeId, uint32_t> embedded_objects_;
};

}  // namespace clvet::compiler::spirv
