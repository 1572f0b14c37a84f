#include "compiler/opencl_c/summary/memory.hpp"

#include <utility>

#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxZeroedScalars = 256;
constexpr size_t kMaxUnsetScalars = 16;
constexpr size_t kMaxLoadedScalars = 32;

}  // namespace

Value Memory::unset(clang::QualType type) {
  Value value;
  each_scalar(type, types_.context(), kMaxUnsetScalars, [&](const Shape& part, uint64_t offset) {
    if (part.is_integer()) value.emplace_back(part.scalar(graph_.poison(part.type))).offset = offset;
  });
  return value;
}

Value Memory::zero(clang::QualType type) {
  Value value;
  each_scalar(type, types_.context(), kMaxZeroedScalars, [&](const Shape& part, uint64_t offset) {
    value.push_back(part.kind == Shape::Kind::pointer ? pointer_to(start_of(kNullObject))[0]
                                                      : part.scalar(Graph::kFalse));
    value.back().offset = offset;
  });
  graph_.spend(4 * value.size());
  return value;
}

// Reads some bytes as a type. Integers that are not known get opaque nodes, so that every copy has the same ones.
Value Memory::as_type(const Value& value, clang::QualType type) {
  graph_.spend(value.size());
  const bool is_aggregate = types_.shape(type).kind == Shape::Kind::other;
  Value result = is_aggregate ? value : Value();
  each_scalar(type, types_.context(), kMaxLoadedScalars, [&](const Shape& part, uint64_t offset) {
    graph_.spend(4);
    const Scalar* found = scalar_at(value, offset);
    if (found && is_aggregate) return;
    if (found && found->size != part.lane_size) found = nullptr;
    Value lane;
    if (part.is_integer()) {
      const bool usable =
          found && found->kind == Scalar::Kind::integer && (part.type != kBoolean || found->type == kBoolean);
      lane = {part.scalar(usable ? graph_.convert(found->number, part.type) : graph_.opaque(part.type))};
    } else if (part.kind == Shape::Kind::pointer) {
      lane = pointer_to(pointee(found ? Value{*found} : Value()));
    } else if (found && found->kind > Scalar::Kind::pointer) {
      lane = extract(value, offset, found->size);
    }
    overwrite(result, offset, part.lane_size, lane);
  });
  return result;
}

Value Memory::load(Place place, clang::QualType type) {
  note_read(place, types_.size(type));
  const Value* contents = contents_of(place);
  if (!contents) return as_type({}, type);
  if (const std::optional<Wide> offset = graph_.known(place.offset)) {
    return as_type(*offset >= 0 ? extract(*contents, *offset, types_.size(type)) : Value(), type);
  }
  const Shape element = types_.shape(type);
  if (!element.is_integer() || element.type == kBoolean) return as_type({}, type);
  return numbers_.build(element,
                        [&](uint32_t lane) { return look_up(advance(place, lane * element.lane_size), element.type); });
}

Value Memory::read(const clang::Expr* lvalue, Place place) {
  const Swizzle swizzle = swizzle_of(lvalue);
  if (swizzle.lanes.empty()) return load(place, lvalue->getType());
  const clang::QualType whole = swizzle.vector->getType();
  const Value vector = load(place, whole->isPointerType() ? whole->getPointeeType() : whole);
  const uint8_t lane_size = types_.shape(lvalue->getType()).lane_size;
  Value value;
  for (size_t i = 0; i < swizzle.lanes.size(); ++i) {
    overwrite(value, i * lane_size, lane_size, extract(vector, swizzle.lanes[i] * lane_size, lane_size));
  }
  return value;
}

void Memory::write(const clang::Expr* lvalue, Place place, const Value& value) {
  const clang::Expr* pointer = pointer_of(enclosing_lvalue(lvalue));
  const AddressSpace space = pointer ? space_of(pointer->getType()->getPointeeType()) : AddressSpace::private_;
  const Swizzle swizzle = swizzle_of(lvalue);
  if (swizzle.lanes.empty()) return store(place, types_.size(lvalue->getType()), value, space);
  const uint8_t lane_size = types_.shape(lvalue->getType()).lane_size;
  for (size_t i = 0; i < swizzle.lanes.size(); ++i) {
    store(advance(place, swizzle.lanes[i] * lane_size), lane_size, extract(value, i * lane_size, lane_size), space);
  }
}

}  // namespace clvet::compiler
