// Lays out the types of a module as OpenCL C does.
#pragma once

#include <functional>

#include "common/kernel/kernel_info.hpp"
#include "compiler/spirv/module/module.hpp"

namespace clvet::compiler::spirv {

struct Type {
  /// A handle is an image, a sampler, or the two combined.
  enum class Kind : uint8_t { other, boolean, integer, floating, pointer, handle, event, vector, array, structure };

  bool is_composite() const { return kind >= Kind::vector; }

  Kind kind = Kind::other;
  uint64_t size = 0;  // 0 when it is not known
  uint32_t alignment = 1;
  uint32_t bits = 0;   // of a number
  Id element = 0;      // of a vector or an array, or what a pointer points to
  uint64_t count = 1;  // of elements
  spv::StorageClass storage = spv::StorageClass::Function;
  std::vector<std::pair<Id, uint64_t>> members;  // with their offsets
  bool names_memory = false;                     // It is a pointer or an image, or holds one.
  uint32_t depth = 0;
};

/// Says where an access chain leads: `bytes`, plus each of the signed indices times its stride.
struct ChainOffset {
  uint64_t bytes = 0;
  std::vector<std::pair<Id, uint64_t>> scaled;
};

bool is_access_chain(Code op);
/// Says whether the result points where the first operand does, if that is a pointer.
bool is_pointer_cast(Code op);

class Types {
 public:
  explicit Types(const Module& module);

  /// An id that is no type has Kind::other.
  const Type& operator[](Id type) const;
  const Type& of(Id value) const { return (*this)[module_.type_of(value)]; }
  /// Gives the type of a vector's lanes, and otherwise the type itself.
  Type lane_of(const Type& type) const { return type.kind == Type::Kind::vector ? (*this)[type.element] : type; }

  /// Gives the type and the offset of a member or an element. Throws BadModule if there is none.
  std::pair<Id, uint64_t> part(Id composite, uint64_t index) const;
  ChainOffset offset_of(const Instruction& chain) const;
  /// Visits the first `limit` numbers and pointers of a type in order, with their offsets.
  void each_scalar(Id type, size_t limit, const std::function<void(const Type&, uint64_t)>& visit) const;

  /// Throws BadModule for a storage class that OpenCL does not have.
  static AddressSpace space_of(const Type& pointer);
  TypeInfo describe(Id type) const;

 private:
  Type lay_out(const Instruction& declaration) const;
  Type lay_out_structure(const Instruction& declaration) const;
  std::string spell(Id type) const;

  const Module& module_;
  std::unordered_map<Id, Type> types_;
};

}  // namespace clvet::compiler::spirv
