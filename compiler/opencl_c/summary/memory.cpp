// Addresses, and the contents of private and constant memory. All other memory gives opaque values.
#include <utility>

#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/summary/executor.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxZeroedScalars = 256;
constexpr size_t kMaxLoadedScalars = 32;
constexpr size_t kMaxTableChoices = 32;

/// The entry at `offset`, which is that of one of them.
NodeId choose_entry(Graph& graph, std::span<const Scalar> entries, NodeId offset, IntType type) {
  if (entries.size() == 1) return graph.convert(entries[0].number, type);
  const size_t half = entries.size() / 2;
  const NodeId early = choose_entry(graph, entries.first(half), offset, type);
  const NodeId late = choose_entry(graph, entries.subspan(half), offset, type);
  return graph.select(graph.less(offset, graph.constant(entries[half].offset)), early, late);
}

/// Whether reading or writing the whole of a type may leave some of its bytes alone.
bool has_padding(clang::QualType type) {
  const auto* vector = type->getAs<clang::VectorType>();
  return type->isRecordType() || (vector && vector->getNumElements() == 3);
}

}  // namespace

uint64_t Executor::size(clang::QualType type) const { return size_of(type, *context_); }

Wide Executor::stride_of(clang::QualType pointer) const {
  const clang::QualType pointee = pointer->getPointeeType();
  return pointee->isVoidType() ? 1 : size(pointee);
}

uint32_t Executor::add_object(const MemoryObject& object) {
  objects_.push_back(object);
  return objects_.size() - 1;
}

uint32_t Executor::object_of(const clang::VarDecl* variable) {
  const std::optional<uint32_t> listed = catalog_.variable_of(variable);
  if (listed) variable = catalog_.variable(*listed);
  if (const auto known = object_numbers_.find(variable); known != object_numbers_.end()) return known->second;

  const clang::ASTContext& context = variable->getASTContext();
  const clang::QualType type = variable->getType();
  const AddressSpace space = space_of(type);
  const bool is_constant = space == AddressSpace::constant || (type->isSamplerT() && variable->hasGlobalStorage());
  const uint64_t bytes = size_of(type, context);
  const uint32_t object =
      add_object({.target = listed && bytes != 0 ? SummaryAccess::Target::variable : SummaryAccess::Target::unknown,
                  .index = listed.value_or(0),
                  .alignment = static_cast<uint32_t>(context.getDeclAlign(variable).getQuantity()),
                  .size = bytes,
                  .is_private = space == AddressSpace::private_ && variable->hasLocalStorage(),
                  .is_exposed = listed.has_value()});
  object_numbers_[variable] = object;
  if (const clang::Expr* initializer = variable->getAnyInitializer(); initializer && is_constant) {
    const clang::ASTContext* outer = std::exchange(context_, &context);
    constant_contents_[object] = evaluate(initializer);
    context_ = outer;
  }
  return object;
}

Executor::Place Executor::pointee(const Value& pointer) {
  if (pointer.size() == 1 && pointer[0].kind == Scalar::Kind::pointer) return {pointer[0].object, pointer[0].number};
  return {graph_.opaque(kLong), graph_.opaque(kLong)};
}

Value Executor::pointer_to(Place place) const {
  const auto bytes = static_cast<uint8_t>(size_type_.bits / 8);
  return {{.kind = Scalar::Kind::pointer, .size = bytes, .number = place.offset, .object = place.object}};
}

Executor::Place Executor::advance(Place place, NodeId count, Wide stride) {
  if (size_type_.bits < 64) count = graph_.convert(count, {size_type_.bits, true});
  const NodeId bytes = graph_.binary(Op::multiply, count, graph_.constant(stride), kLong);
  return {place.object, graph_.binary(Op::add, place.offset, bytes, kLong)};
}

// For a selection of lanes, the place of the whole vector.
Executor::Place Executor::place_of(const clang::Expr* lvalue) {
  lvalue = lvalue->IgnoreParens();
  const clang::Expr* pointer = pointer_of(lvalue);
  const auto base_of = [&](const clang::Expr* base) { return pointer ? pointee(evaluate(pointer)) : place_of(base); };

  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(lvalue)) {
    if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl())) return start_of(object_of(variable));
  } else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(lvalue)) {
    if (!swizzle_of(subscript->getBase()).lanes.empty()) throw CannotSummarise("it subscripts a selection of lanes");
    const Place base = base_of(subscript->getBase());
    return advance(base, integer(subscript->getIdx()), size(subscript->getType()));
  } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(lvalue)) {
    reinterprets_ |= llvm::cast<clang::TagDecl>(member->getMemberDecl()->getDeclContext())->isUnion();
    return advance(base_of(member->getBase()),
                   context_->getFieldOffset(member->getMemberDecl()) / context_->getCharWidth());
  } else if (const auto* selection = llvm::dyn_cast<clang::ExtVectorElementExpr>(lvalue)) {
    return base_of(selection->getBase());
  } else if (pointer) {
    return pointee(evaluate(pointer));
  }
  return place_of_temporary(lvalue);
}

Executor::Place Executor::place_of_temporary(const clang::Expr* expression) {
  Value value = evaluate(expression);
  const auto [entry, is_new] = object_numbers_.try_emplace(expression, objects_.size());
  if (is_new) add_object({.size = size(expression->getType()), .is_private = true, .is_exposed = true});
  state_.set_variable(entry->second, std::move(value));
  return start_of(entry->second);
}

Value Executor::zero(clang::QualType type) {
  Value value;
  each_scalar(type, *context_, kMaxZeroedScalars, [&](const Shape& part, uint64_t offset) {
    value.push_back(part.kind == Shape::Kind::pointer ? pointer_to(start_of(kNullObject))[0]
                                                      : part.scalar(Graph::kFalse));
    value.back().offset = offset;
  });
  return value;
}

// Reads some bytes as a type. Integers that are not known get opaque nodes, so that every copy has the same ones.
Value Executor::as_type(const Value& value, clang::QualType type) {
  const bool is_aggregate = shape(type).kind == Shape::Kind::other;
  Value result = is_aggregate ? value : Value();
  each_scalar(type, *context_, kMaxLoadedScalars, [&](const Shape& part, uint64_t offset) {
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

const Value* Executor::contents_of(Place place) const {
  const std::optional<Wide> object = graph_.known(place.object);
  if (!object) return nullptr;
  const auto constant = constant_contents_.find(*object);
  return constant != constant_contents_.end() ? &constant->second : state_.variable(*object);
}

// Reads a table of integers at an offset that is not constant.
NodeId Executor::look_up(const Value& table, uint64_t table_size, NodeId offset, const Shape& element) {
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

Value Executor::load(Place place, clang::QualType type) {
  const Value* contents = contents_of(place);
  if (!contents) return as_type({}, type);
  if (const std::optional<Wide> offset = graph_.known(place.offset)) {
    return as_type(*offset >= 0 ? extract(*contents, *offset, size(type)) : Value(), type);
  }
  const Shape element = shape(type);
  if (!element.is_integer() || element.type == kBoolean) return as_type({}, type);
  const uint64_t table_size = objects_[*graph_.known(place.object)].size;
  return numbers_.build(element, [&](uint32_t lane) {
    return look_up(*contents, table_size, advance(place, lane * element.lane_size).offset, element);
  });
}

void Executor::store(Place place, uint64_t size, const Value& value, AddressSpace space) {
  const std::optional<Wide> object = graph_.known(place.object);
  const std::optional<Wide> offset = graph_.known(place.offset);
  if (object && !objects_[*object].is_private) return;
  if (object && offset && *offset >= 0 && *offset + size <= objects_[*object].size) {
    Value contents = state_.variable(*object) ? *state_.variable(*object) : Value();
    overwrite(contents, *offset, size, value);
    return state_.set_variable(*object, std::move(contents));
  }

  const ObjectChoices choices = choices_of(graph_, place.object);
  const bool anywhere = choices.others && (space == AddressSpace::private_ || space == AddressSpace::generic);
  for (uint32_t number = 0; number < state_.variable_count(); ++number) {
    const Value* contents = state_.variable(number);
    if (!contents || contents->empty()) continue;
    if (llvm::is_contained(choices.known, number) || (anywhere && objects_[number].is_exposed))
      state_.set_variable(number, {});
  }
}

Value Executor::read(const clang::Expr* lvalue, Place place) {
  const Swizzle swizzle = swizzle_of(lvalue);
  if (swizzle.lanes.empty()) return load(place, lvalue->getType());
  const clang::QualType whole = swizzle.vector->getType();
  const Value vector = load(place, whole->isPointerType() ? whole->getPointeeType() : whole);
  const uint8_t lane_size = shape(lvalue->getType()).lane_size;
  Value value;
  for (size_t i = 0; i < swizzle.lanes.size(); ++i) {
    overwrite(value, i * lane_size, lane_size, extract(vector, swizzle.lanes[i] * lane_size, lane_size));
  }
  return value;
}

void Executor::write(const clang::Expr* lvalue, Place place, const Value& value) {
  const clang::Expr* pointer = pointer_of(enclosing_lvalue(lvalue));
  const AddressSpace space = pointer ? space_of(pointer->getType()->getPointeeType()) : AddressSpace::private_;
  const Swizzle swizzle = swizzle_of(lvalue);
  if (swizzle.lanes.empty()) return store(place, size(lvalue->getType()), value, space);
  const uint8_t lane_size = shape(lvalue->getType()).lane_size;
  for (size_t i = 0; i < swizzle.lanes.size(); ++i) {
    store(advance(place, swizzle.lanes[i] * lane_size), lane_size, extract(value, i * lane_size, lane_size), space);
  }
}

void Executor::record_lvalue(const clang::Expr* lvalue, Place place) {
  for (const uint32_t number : catalog_.sites_of(lvalue)) {
    const AccessSite& site = catalog_.program().sites[number];
    const size_t lanes = swizzle_of(lvalue).lanes.size();
    record(number, advance(place, catalog_.site(number).lane_offset), graph_.constant(site.width)).has_gaps =
        lanes > 0 ? lanes > 1 : has_padding(lvalue->getType());
  }
}

// `accessed` has just been recorded.
void Executor::note_contents(const clang::Expr* accessed, const Value& value) {
  if (!catalog_.sites_of(accessed).empty() && !value.empty()) accesses_.back().contents = value[0].number;
}

// `source` has just been evaluated, to be stored as it is. False when it is not a read of memory.
bool Executor::mark_as_copied(const clang::Expr* source) {
  const llvm::ArrayRef<uint32_t> sites = catalog_.sites_of(source->IgnoreParenLValueCasts());
  if (sites.empty() || accesses_.empty()) return false;
  SummaryAccess& latest = accesses_.back().access;
  if (latest.site != sites.front() || latest.writes) return false;
  latest.only_copies = true;
  return true;
}

SummaryAccess& Executor::record(uint32_t site, Place place, NodeId width) {
  const AccessSite& described = catalog_.program().sites[site];
  SummaryAccess access{.site = site,
                       .object = static_cast<uint32_t>(described.space),
                       .reads = described.reads,
                       .writes = described.writes,
                       .guard = state_.live() ? state_.guard() : Graph::kFalse};
  if (width != kNoNode) {
    access.offset = place.offset;
    access.end = graph_.binary(Op::add, place.offset, width);
  }
  accesses_.push_back({access, place.object, std::max(described.alignment, 1U)});
  return accesses_.back().access;
}

}  // namespace clvet::compiler
