#include "compiler/algebra/object_memory.hpp"

#include <algorithm>
#include <span>

namespace clvet::compiler {
namespace {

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

uint32_t ObjectMemory::add_object(const MemoryObject& object) {
  objects_.push_back(object);
  return objects_.size() - 1;
}

Place ObjectMemory::pointee(const Value& pointer) {
  if (pointer.size() == 1 && pointer[0].kind == Scalar::Kind::pointer) return {pointer[0].object, pointer[0].number};
  return {graph_.opaque(kLong), graph_.opaque(kLong)};
}

Value ObjectMemory::pointer_to(Place place) const {
  const auto bytes = static_cast<uint8_t>(pointer_bits_ / 8);
  return {{.kind = Scalar::Kind::pointer, .size = bytes, .number = place.offset, .object = place.object}};
}

Place ObjectMemory::advance(Place place, NodeId count, Wide stride) {
  if (pointer_bits_ < 64) count = graph_.convert(count, {pointer_bits_, true});
  const NodeId bytes = graph_.binary(Op::multiply, count, graph_.constant(stride), kLong);
  return {place.object, graph_.binary(Op::add, place.offset, bytes, kLong)};
}

NodeId ObjectMemory::is_null(Place pointer) {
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

void ObjectMemory::create(uint32_t object, Value contents) {
  effects_.add(EffectLog::Kind::creation, object);
  state_.set_variable(object, std::move(contents));
}

void ObjectMemory::note_read(Place place, uint64_t size) {
  const std::optional<Wide> object = graph_.known(place.object);
  if (!object || !objects_[*object].is_private) return;
  const std::optional<Wide> offset = graph_.known(place.offset);
  if (!offset || *offset < 0) return effects_.add(EffectLog::Kind::read, *object);
  const auto begin = static_cast<uint64_t>(*offset);
  effects_.add(EffectLog::Kind::read, *object, {begin, begin + size});
}

const Value* ObjectMemory::contents_of(Place place) const {
  const std::optional<Wide> object = graph_.known(place.object);
  if (!object || objects_[*object].is_unstable) return nullptr;
  const auto constant = constant_contents_.find(*object);
  return constant != constant_contents_.end() ? &constant->second : state_.variable(*object);
}

NodeId ObjectMemory::look_up(Place place, IntType type) {
  const Value& table = *contents_of(place);
  const uint64_t table_size = objects_[*graph_.known(place.object)].size;
  const NodeId offset = place.offset;
  const uint8_t size = type.bits / 8;
  graph_.spend(table.size());
  const auto is_entry = [&](const Scalar& s) { return s.kind == Scalar::Kind::integer && s.size == size; };
  if (table.empty() || table.size() * size != table_size || !std::ranges::all_of(table, is_entry)) return kNoNode;
  NodeId entry = kNoNode;
  if (table.size() <= kMaxTableChoices) {
    entry = choose_entry(graph_, table, offset, type);
  } else {
    Interval range = graph_.range(table[0].number);
    for (const Scalar& scalar : table) range = range.hull(graph_.range(scalar.number));
    if (!range_of(kLong).contains(range)) return kNoNode;
    const NodeId low = graph_.constant(range.low);
    entry = graph_.convert(graph_.clamp(graph_.opaque(kLong), low, graph_.constant(range.high)), type);
  }
  const NodeId aligned = graph_.equal(graph_.binary(Op::remainder, offset, graph_.constant(size)), Graph::kFalse);
  const NodeId is_valid = graph_.both(graph_.within(offset, {0, table_size - size}), aligned);
  return graph_.select(is_valid, entry, graph_.opaque(type));
}

void ObjectMemory::store(Place place, uint64_t size, const Value& value, AddressSpace space) {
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

}  // namespace clvet::compiler
