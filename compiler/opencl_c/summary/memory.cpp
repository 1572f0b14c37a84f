#include "compiler/opencl_c/summary/memory.hpp"

#include <utility>

#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxZeroedScalars = 256;
constexpr size_t kMaxUnsetScalars = 16;
constexpr size_t kMaxLoadedScalars = 32;
constexpr size_t kMaxTableChoices = 32;

/// Selects the entry at `offset`, which must be the offset of some entry.
NodeId choose_entry(Graph& graph, std::span<const Scalar> entries, NodeId offset, IntType type) {
  if (entries.size() == 1) return graph.convert(entries[0].number, type);
  const size_t half = entries.size() / 2;
  const NodeId early = choose_entry(graph, entries.first(half), offset, type);
  const NodeId late = choose_entry(graph, entries.subspan(half), offset, type);
  return graph.select(graph.less(offset, graph.constant(entries[half].offset)), early, late);
}

}  // namespace

uint32_t Memory::add_object(const MemoryObject& object) {
  objects_.push_back(object);
  return objects_.size() - 1;
}

Place Memory::pointee(const Value& pointer) {
  if (pointer.size() == 1 && pointer[0].kind == Scalar::Kind::pointer) return {pointer[0].object, pointer[0].number};
  return {graph_.opaque(kLong), graph_.opaque(kLong)};
}

Value Memory::pointer_to(Place place) const {
  const auto bytes = static_cast<uint8_t>(types_.size_type().bits / 8);
  return {{.kind = Scalar::Kind::pointer, .size = bytes, .number = place.offset, .object = place.object}};
}

Place Memory::advance(Place place, NodeId count, Wide stride) {
  if (types_.size_type().bits < 64) count = graph_.convert(count, {types_.size_type().bits, true});
  const NodeId bytes = graph_.binary(Op::multiply, count, graph_.constant(stride), kLong);
  return {place.object, graph_.binary(Op::add, place.offset, bytes, kLong)};
}

NodeId Memory::is_null(Place pointer) {
  const ObjectChoices choices = choices_of(graph_, pointer.object);
  if (choices.others) return graph_.opaque(kBoolean);
  NodeId has_no_base = Graph::kFalse;
  for (const uint32_t number : choices.known) {
    const MemoryObject& object = objects_[number];
    NodeId if_this = number == kNullObject ? Graph::kTrue : Graph::kFalse;
    if (object.target == SummaryAccess::Target::parameter) if_this = graph_.leaf(Op::is_null, kBoolean, object.index);
    has_no_base =
        graph_.either(has_no_base, graph_.both(graph_.equal(pointer.object, graph_.constant(number)), if_this));
  }
  // Compilers disagree on whether an offset from NULL is NULL.
  const NodeId at_base = graph_.equal(pointer.offset, Graph::kFalse);
  return graph_.both(has_no_base, graph_.either(at_base, graph_.opaque(kBoolean)));
}

void Memory::create(uint32_t object, Value contents) {
  effects_.add(EffectLog::Kind::creation, object);
  state_.set_variable(object, std::move(contents));
}

void Memory::note_read(Place place, uint64_t size) {
  const std::optional<Wide> object = graph_.known(place.object);
  if (!object || !objects_[*object].is_private) return;
  const std::optional<Wide> offset = graph_.known(place.offset);
  if (!offset || *offset < 0) return effects_.add(EffectLog::Kind::read, *object);
  const auto begin = static_cast<uint64_t>(*offset);
  effects_.add(EffectLog::Kind::read, *object, {begin, begin + size});
}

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

const Value* Memory::contents_of(Place place) const {
  const std::optional<Wide> object = graph_.known(place.object);
  if (!object || objects_[*object].is_unstable) return nullptr;
  const auto constant = constant_contents_.find(*object);
  return constant != constant_contents_.end() ? &constant->second : state_.variable(*object);
}

// Reads a table of integers at an offset that is not constant.
NodeId Memory::look_up(const Value& table, uint64_t table_size, NodeId offset, const Shape& element) {
  graph_.spend(table.size());
  const auto is_entry = [&](const Scalar& s) { return s.kind == Scalar::Kind::integer && s.size == element.lane_size; };
  if (table.empty() || table.size() * element.lane_size != table_size || !llvm::all_of(table, is_entry)) return kNoNode;
  NodeId entry = kNoNode;
  if (table.size() <= kMaxTableChoices) {
    entry = choose_entry(graph_, table, offset, element.type);
  } else {
    Interval range = graph_.range(table[0].number);
    for (const Scalar& scalar : table) range = range.hull(graph_.range(scalar.number));
    if (!range_of(kLong).contains(range)) return kNoNode;
    const NodeId low = graph_.constant(range.low);
    entry = graph_.convert(graph_.clamp(graph_.opaque(kLong), low, graph_.constant(range.high)), element.type);
  }
  const NodeId aligned =
      graph_.equal(graph_.binary(Op::remainder, offset, graph_.constant(element.lane_size)), Graph::kFalse);
  const NodeId is_valid = graph_.both(graph_.within(offset, {0, table_size - element.lane_size}), aligned);
  return graph_.select(is_valid, entry, graph_.opaque(element.type));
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
  const uint64_t table_size = objects_[*graph_.known(place.object)].size;
  return numbers_.build(element, [&](uint32_t lane) {
    return look_up(*contents, table_size, advance(place, lane * element.lane_size).offset, element);
  });
}

void Memory::store(Place place, uint64_t size, const Value& value, AddressSpace space) {
  const std::optional<Wide> object = graph_.known(place.object);
  const std::optional<Wide> offset = graph_.known(place.offset);
  if (object && !objects_[*object].is_private) return;
  if (object && offset && *offset >= 0 && *offset + size <= objects_[*object].size) {
    Value contents = state_.variable(*object) ? *state_.variable(*object) : Value();
    graph_.spend(contents.size() / 2);
    const auto begin = static_cast<uint64_t>(*offset);
    effects_.add(EffectLog::Kind::write, *object, {begin, begin + size});
    overwrite(contents, begin, size, value);
    return state_.set_variable(*object, std::move(contents));
  }

  const ObjectChoices choices = choices_of(graph_, place.object);
  const bool anywhere = choices.others && (space == AddressSpace::private_ || space == AddressSpace::generic);
  const auto forget = [&](uint32_t number) {
    const Value* contents = state_.variable(number);
    if (!contents) return;
    effects_.add(EffectLog::Kind::write, number);
    if (!contents->empty()) state_.set_variable(number, {});
  };
  for (const uint32_t number : choices.known) forget(number);
  if (!anywhere) return;
  graph_.spend(state_.variable_count());
  for (uint32_t number = 0; number < state_.variable_count(); ++number) {
    if (objects_[number].is_exposed) forget(number);
  }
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
