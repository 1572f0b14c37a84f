// Models addresses, and the contents of private and constant memory. All other memory gives opaque values.
#pragma once

#include <map>
#include <vector>

#include "compiler/algebra/recorder.hpp"
#include "compiler/algebra/sequencing.hpp"
#include "compiler/algebra/state.hpp"

namespace clvet::compiler {

/// A place is a pointer's value, or the address of an lvalue.
struct Place {
  NodeId object;
  NodeId offset;
};

/// The numbers 0 and 1 are left unused, so that no choice between objects looks like a condition.
inline constexpr uint32_t kNullObject = 2;

/// Each language adds to this how its types are read.
class ObjectMemory {
 public:
  ObjectMemory(Graph& graph, State& state, EffectLog& effects, uint8_t pointer_bits)
      : graph_(graph), state_(state), effects_(effects), pointer_bits_(pointer_bits) {}

  uint32_t add_object(const MemoryObject& object);
  const MemoryObject& object(uint32_t number) const { return objects_[number]; }
  const std::vector<MemoryObject>& objects() const { return objects_; }
  void set_constant(uint32_t object, Value contents) { constant_contents_[object] = std::move(contents); }

  Place start_of(uint32_t object) { return {graph_.constant(object), Graph::kFalse}; }
  Place pointee(const Value& pointer);
  Value pointer_to(Place place) const;
  Place advance(Place place, NodeId count, Wide stride);
  Place advance(Place place, uint64_t bytes) { return advance(place, graph_.constant(bytes), 1); }
  NodeId is_null(Place pointer);

  /// Begins the life of a private object.
  void create(uint32_t object, Value contents);
  /// Tells the effect log of a read.
  void note_read(Place place, uint64_t size);
  void store(Place place, uint64_t size, const Value& value, AddressSpace space);

 protected:
  /// Gives null unless the contents of the place's object are followed.
  const Value* contents_of(Place place) const;
  /// Reads such contents at an offset that is not constant. Gives kNoNode unless they are a table of this type.
  NodeId look_up(Place place, IntType type);

  Graph& graph_;
  State& state_;

 private:
  EffectLog& effects_;
  uint8_t pointer_bits_;
  // The contents of a private object are the state's variable of the same number.
  std::vector<MemoryObject> objects_ = std::vector<MemoryObject>(kNullObject + 1);
  std::map<uint32_t, Value> constant_contents_;
};

}  // namespace clvet::compiler
