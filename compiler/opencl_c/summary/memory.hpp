// Models addresses, and the contents of private and constant memory. All other memory gives opaque values.
#pragma once

#include <map>
#include <vector>

#include "compiler/opencl_c/summary/execution.hpp"

namespace clvet::compiler {

/// A place is a pointer's value, or the address of an lvalue.
struct Place {
  NodeId object;
  NodeId offset;
};

/// The numbers 0 and 1 are left unused, so that no choice between objects looks like a condition.
inline constexpr uint32_t kNullObject = 2;

class Memory {
 public:
  explicit Memory(Execution& execution)
      : types_(execution.types),
        graph_(execution.graph),
        numbers_(execution.numbers),
        state_(execution.state),
        effects_(execution.effects) {}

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
  /// Tells the effect log of a read, which `read` does by itself.
  void note_read(Place place, uint64_t size);

  Value zero(clang::QualType type);
  /// Gives the contents of a variable that has no initializer.
  Value unset(clang::QualType type);
  Value as_type(const Value& value, clang::QualType type);
  void store(Place place, uint64_t size, const Value& value, AddressSpace space);
  Value read(const clang::Expr* lvalue, Place place);
  void write(const clang::Expr* lvalue, Place place, const Value& value);

 private:
  const Value* contents_of(Place place) const;
  Value load(Place place, clang::QualType type);
  NodeId look_up(const Value& table, uint64_t table_size, NodeId offset, const Shape& element);

  Types& types_;
  Graph& graph_;
  Numbers& numbers_;
  State& state_;
  EffectLog& effects_;
  // The contents of a private object are the state's variable of the same number.
  std::vector<MemoryObject> objects_ = std::vector<MemoryObject>(kNullObject + 1);
  std::map<uint32_t, Value> constant_contents_;
};

}  // namespace clvet::compiler
