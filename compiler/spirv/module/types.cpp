#include "compiler/spirv/module/types.hpp"

#include <fmt/core.h>

#include <bit>

#include "common/kernel/arithmetic.hpp"

namespace clvet::compiler::spirv {
namespace {

using Kind = Type::Kind;

// The first is a universal limit of the specification. The second keeps sums of sizes far from overflow.
constexpr uint32_t kDeepestType = 255;
constexpr uint64_t kLargestType = uint64_t{1} << 46;

uint64_t aligned(uint64_t offset, uint64_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

Type scalar_type(Kind kind, uint32_t bits) {
  if (bits == 0 || bits > 64) return {};
  const uint32_t size = std::bit_ceil((bits + 7) / 8);
  return {.kind = kind, .size = size, .alignment = size, .bits = bits};
}

}  // namespace

bool is_access_chain(Code op) {
  return op == Code::OpAccessChain || op == Code::OpInBoundsAccessChain || op == Code::OpPtrAccessChain ||
         op == Code::OpInBoundsPtrAccessChain;
}

bool is_pointer_cast(Code op) {
  return op == Code::OpBitcast || op == Code::OpCopyObject || op == Code::OpPtrCastToGeneric ||
         op == Code::OpGenericCastToPtr || op == Code::OpPtrCastToCrossWorkgroupINTEL ||
         op == Code::OpCrossWorkgroupCastToPtrINTEL;
}

Types::Types(const Module& module) : module_(module) {
  for (const Instruction& instruction : module.globals()) {
    Type type = lay_out(instruction);
    if (type.kind == Kind::other) continue;
    if (type.depth > kDeepestType || type.size > kLargestType) throw BadModule("has a type that is too large");
    const Id id = instruction.op == Code::OpTypeForwardPointer ? instruction[0] : instruction.result;
    if (type.kind != Kind::pointer && types_.contains(id)) throw BadModule("declares a type twice");
    types_[id] = std::move(type);
  }
}

Type Types::lay_out(const Instruction& declaration) const {
  const uint32_t pointer_size = module_.pointer_size();
  switch (declaration.op) {
    case Code::OpTypeBool:
      return scalar_type(Kind::boolean, 1);
    case Code::OpTypeInt:
      return scalar_type(Kind::integer, declaration[0]);
    case Code::OpTypeFloat:
      return scalar_type(Kind::floating, declaration[0]);
    case Code::OpTypeForwardPointer:
      return {.kind = Kind::pointer, .size = pointer_size, .alignment = pointer_size, .names_memory = true};
    case Code::OpTypePointer:
      return {.kind = Kind::pointer,
              .size = pointer_size,
              .alignment = pointer_size,
              .element = declaration[1],
              .storage = static_cast<spv::StorageClass>(declaration[0]),
              .names_memory = true};
    case Code::OpTypeImage:
    case Code::OpTypeSampledImage:
    case Code::OpTypeSampler:
    case Code::OpTypeEvent:
      return {.kind = declaration.op == Code::OpTypeEvent ? Kind::event : Kind::handle,
              .size = pointer_size,
              .alignment = pointer_size,
              .names_memory = declaration.op == Code::OpTypeImage || declaration.op == Code::OpTypeSampledImage};
    case Code::OpTypeVector:
    case Code::OpTypeArray: {
      const bool is_vector = declaration.op == Code::OpTypeVector;
      const Type& element = (*this)[declaration[0]];
      if (element.kind == Kind::other) return {};  // It may be declared later, as this very array.
      const uint64_t count = is_vector ? declaration[1] : module_.constant(declaration[1]).value_or(0);
      if (is_vector && (count == 0 || count > 256 || element.size == 0 || element.is_composite())) return {};
      if (element.size != 0 && count > kLargestType / element.size) throw BadModule("has a type that is too large");
      const uint64_t size = element.size * (is_vector ? std::bit_ceil(count) : count);
      return {.kind = is_vector ? Kind::vector : Kind::array,
              .size = size,
              .alignment = is_vector ? static_cast<uint32_t>(size) : element.alignment,
              .element = declaration[0],
              .count = count,
              .names_memory = element.names_memory,
              .depth = element.depth + 1};
    }
    case Code::OpTypeStruct:
      return lay_out_structure(declaration);
    default:
      return {};
  }
}

Type Types::lay_out_structure(const Instruction& declaration) const {
  const bool is_packed = module_.decoration(declaration.result, spv::Decoration::CPacked).has_value();
  Type structure{.kind = Kind::structure};
  for (const Id id : declaration.operands()) {
    const Type& member = (*this)[id];
    if (member.kind == Kind::other) return {};
    const uint32_t alignment = is_packed ? 1 : member.alignment;
    structure.members.emplace_back(id, aligned(structure.size, alignment));
    structure.size = structure.members.back().second + member.size;
    structure.alignment = std::max(structure.alignment, alignment);
    structure.names_memory |= member.names_memory;
    structure.depth = std::max(structure.depth, member.depth + 1);
  }
  structure.size = aligned(structure.size, structure.alignment);
  return structure;
}

const Type& Types::operator[](Id type) const {
  static const Type other;
  const auto found = types_.find(type);
  return found != types_.end() ? found->second : other;
}

std::pair<Id, uint64_t> Types::part(Id composite, uint64_t index) const {
  const Type& type = (*this)[composite];
  if (type.kind == Kind::vector || type.kind == Kind::array) return {type.element, index * (*this)[type.element].size};
  if (index >= type.members.size()) throw BadModule("indexes a type whose layout clvet does not know");
  return type.members[index];
}

ChainOffset Types::offset_of(const Instruction& chain) const {
  ChainOffset offset;
  const auto add = [&](Id index, Id element) {
    const uint32_t bits = of(index).bits;
    const std::optional<uint64_t> known = module_.constant(index);
    if (of(index).kind != Kind::integer || (known != 0 && (*this)[element].kind == Kind::other)) {
      throw BadModule("has an index that clvet cannot follow: " + chain.describe());
    }
    const uint64_t stride = (*this)[element].size;
    if (known) {
      offset.bytes += static_cast<uint64_t>(wrap(*known, {static_cast<uint8_t>(bits), true})) * stride;
    } else {
      offset.scaled.emplace_back(index, stride);
    }
  };
  Id reached = of(chain[0]).element;
  size_t next = 1;
  if (chain.op == Code::OpPtrAccessChain || chain.op == Code::OpInBoundsPtrAccessChain) add(chain[next++], reached);
  for (const Id index : chain.operands().subspan(next)) {
    const bool is_structure = (*this)[reached].kind == Kind::structure;
    const auto [type, start] = part(reached, is_structure ? module_.constant(index).value_or(UINT64_MAX) : 0);
    offset.bytes += start;
    if (!is_structure) add(index, type);
    reached = type;
  }
  return offset;
}

void Types::each_scalar(Id type, size_t limit, const std::function<void(const Type&, uint64_t)>& visit) const {
  const auto walk = [&](const auto& self, Id id, uint64_t offset) -> void {
    const Type& current = (*this)[id];
    if (current.size == 0) return;
    if (!current.is_composite()) {
      --limit;
      return visit(current, offset);
    }
    const uint64_t count = current.kind == Kind::structure ? current.members.size() : current.count;
    for (uint64_t index = 0; index < count && limit > 0; ++index) {
      const auto [inner, start] = part(id, index);
      self(self, inner, offset + start);
    }
  };
  walk(walk, type, 0);
}

AddressSpace Types::space_of(const Type& pointer) {
  switch (pointer.storage) {
    case spv::StorageClass::Function:
    case spv::StorageClass::Input:
      return AddressSpace::private_;
    case spv::StorageClass::CrossWorkgroup:
    case spv::StorageClass::DeviceOnlyINTEL:
    case spv::StorageClass::HostOnlyINTEL:
      return AddressSpace::global;
    case spv::StorageClass::UniformConstant:
      return AddressSpace::constant;
    case spv::StorageClass::Workgroup:
      return AddressSpace::local;
    case spv::StorageClass::Generic:
      return AddressSpace::generic;
    default:
      throw BadModule("uses a storage class that OpenCL does not have");
  }
}

std::string Types::spell(Id id) const {
  const Type& type = (*this)[id];
  switch (type.kind) {
    case Kind::boolean:
      return "bool";
    case Kind::integer:
      return type.size == 1 ? "char" : type.size == 2 ? "short" : type.size == 4 ? "int" : "long";
    case Kind::floating:
      return type.size == 2 ? "half" : type.size == 4 ? "float" : "double";
    case Kind::pointer:
      return "pointer";
    case Kind::vector:
      return spell(type.element) + std::to_string(type.count);
    case Kind::array:
      return fmt::format("{}[{}]", spell(type.element), type.count);
    case Kind::structure: {
      // LLVM calls them "struct.Body" and "class.Body".
      const std::string name = module_.name_of(id);
      return name.empty() ? "struct" : name.substr(name.find('.') + 1);
    }
    default:
      return module_.is(id, Code::OpTypeImage) ? "image" : module_.is(id, Code::OpTypeSampler) ? "sampler_t" : "void";
  }
}

// SPIR-V gives an integer no sign.
TypeInfo Types::describe(Id id) const {
  const Type& type = (*this)[id];
  const Type lane = lane_of(type);
  TypeInfo info{.name = spell(id), .size = type.size, .alignment = type.alignment};
  if (lane.bits == 0) return info;
  info.number = lane.kind == Kind::floating ? NumberKind::floating : NumberKind::signed_integer;
  info.lane_size = lane.size;
  return info;
}

}  // namespace clvet::compiler::spirv
