#include "compiler/spirv/summary/bits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clvet::compiler::spirv {
namespace {

constexpr size_t kMaxFollowedScalars = 512;

bool is_integral(const Type& lane) { return lane.kind == Type::Kind::integer || lane.kind == Type::Kind::boolean; }

Scalar integer_at(uint64_t offset, uint8_t size, IntType type, NodeId number) {
  return {.type = type, .size = size, .offset = offset, .number = number};
}

IntType signed_type(uint64_t size) { return {static_cast<uint8_t>(size * 8), true}; }

}  // namespace

NodeId Bits::number(const Value& value, const Type& type, uint64_t lane) {
  const Type& lane_type = types_.lane_of(type);
  if (!is_integral(lane_type)) return graph_.opaque(kLong);
  const Scalar* found = scalar_at(value, type.kind == Type::Kind::vector ? lane * lane_type.size : 0);
  const bool fits = found != nullptr && found->kind == Scalar::Kind::integer && found->type == int_type_of(lane_type);
  return fits ? found->number : graph_.opaque(int_type_of(lane_type));
}

Value Bits::build(const Type& type, const std::function<NodeId(uint64_t)>& make) {
  const Type& lane_type = types_.lane_of(type);
  const IntType held = int_type_of(lane_type);
  Value value;
  for (uint64_t lane = 0; is_integral(lane_type) && lane < type.count; ++lane) {
    const NodeId node = make(lane);
    const NodeId fitted = node == kNoNode ? graph_.opaque(held) : graph_.convert(node, held);
    value.push_back(integer_at(lane * lane_type.size, lane_type.size, held, fitted));
  }
  return value;
}

// An optimiser moves memory in pieces of any size. Devices are taken to be little-endian, like their host.
NodeId Bits::gather(const Value& bytes, uint64_t offset, uint8_t size) {
  auto piece = std::ranges::upper_bound(bytes, offset, {}, &Scalar::offset);
  if (piece == bytes.begin()) return kNoNode;
  --piece;
  if (piece->offset == offset && piece->size == size && piece->kind == Scalar::Kind::integer) return piece->number;

  const Node first = graph_[piece->number];
  const uint64_t first_offset = piece->offset;
  bool is_argument = first.op == Op::argument;
  NodeId sum = Graph::kFalse;
  for (uint64_t at = offset; at < offset + size; at = piece->offset + piece->size, ++piece) {
    if (piece == bytes.end() || piece->offset > at || piece->offset + piece->size <= at) return kNoNode;
    if (piece->kind != Scalar::Kind::integer) return kNoNode;
    const Node node = graph_[piece->number];
    is_argument &= node.op == Op::argument && node.index == first.index && node.type.bits == piece->size * 8 &&
                   node.value - piece->offset == first.value - first_offset;
    NodeId part = as_unsigned(piece->number, piece->size * 8);
    part = graph_.binary(Op::shift_right, part, graph_.constant(8 * (at - piece->offset)));
    sum = graph_.binary(Op::add, sum, graph_.binary(Op::shift_left, part, graph_.constant(8 * (at - offset))));
  }
  return is_argument ? graph_.leaf(Op::argument, signed_type(size), first.index, first.value + offset - first_offset)
                     : sum;
}

Place Bits::place_at(NodeId address) {
  if (address == Graph::kFalse) return start_of(kNullObject);
  if (address == kNoNode || graph_[address].op != Op::argument) return pointee({});
  const auto [entry, is_new] = embedded_objects_.try_emplace(address);
  if (is_new) {
    const Embedding embedding{graph_[address].index, graph_[address].value};
    const std::string name =
        fmt::format("{}.<pointer at byte {}>", parameters_[embedding.parameter].name, embedding.offset);
    entry->second =
        add_object({.target = SummaryAccess::Target::parameter, .index = static_cast<uint32_t>(parameters_.size())});
    parameters_.push_back({.name = name,
                           .declaration = name,
                           .kind = ParameterKind::pointer,
                           .space = AddressSpace::global,
                           .embedding = embedding});
  }
  return start_of(entry->second);
}

Value Bits::as_type(const Value& bytes, const Type& type, uint64_t offset) {
  graph_.spend(4 + type.count % kMaxFollowedScalars);
  if (type.kind > Type::Kind::vector) return extract(bytes, offset, type.size);
  const Scalar* found = scalar_at(bytes, offset);
  // An integer keeps the pointer that it was made from, and a handle is either an image or a sampler's bits.
  const bool holds_pointer = found != nullptr && found->kind == Scalar::Kind::pointer && found->size == type.size;
  if (type.kind == Type::Kind::handle || (holds_pointer && type.kind != Type::Kind::vector)) {
    return extract(bytes, offset, type.size);
  }
  if (type.kind == Type::Kind::pointer) return pointer_to(place_at(gather(bytes, offset, type.size)));
  const uint8_t size = types_.lane_of(type).size;
  return build(type, [&](uint64_t lane) { return gather(bytes, offset + lane * size, size); });
}

Value Bits::zero(Id type) {
  Value value;
  types_.each_scalar(type, kMaxFollowedScalars, [&](const Type& part, uint64_t offset) {
    value.push_back(integer_at(offset, part.size, signed_type(part.size), Graph::kFalse));
  });
  graph_.spend(value.size());
  return as_type(value, types_[type]);
}

Value Bits::of_argument(uint32_t parameter, Id type) {
  Value value;
  types_.each_scalar(type, kMaxFollowedScalars, [&](const Type& part, uint64_t offset) {
    const IntType held = signed_type(part.size);
    value.push_back(integer_at(offset, part.size, held, graph_.leaf(Op::argument, held, parameter, offset)));
  });
  return as_type(value, types_[type]);
}

Value Bits::load_bytes(Place place, uint64_t size) {
  const Value* contents = contents_of(place);
  const std::optional<Wide> offset = graph_.known(place.offset);
  if (contents == nullptr || !offset || *offset < 0) return {};
  graph_.spend(contents->size() / 8);
  return extract(*contents, *offset, size);
}

Value Bits::load(Place place, const Type& type) {
  const Value* contents = contents_of(place);
  const std::optional<Wide> offset = graph_.known(place.offset);
  if (contents != nullptr && offset && *offset >= 0) return as_type(*contents, type, *offset);
  if (contents == nullptr || type.kind != Type::Kind::integer || type.bits != type.size * 8) return as_type({}, type);
  return build(type, [&](uint64_t) { return look_up(place, int_type_of(type)); });
}

}  // namespace clvet::compiler::spirv
