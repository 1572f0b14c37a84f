#include "compiler/spirv/twin/lookup.hpp"

namespace clvet::compiler::spirv {
namespace {

using namespace twin_abi;

// The list starts with these words, and an entry for each object follows.
enum KnownWord : uint32_t {
  kFound,
  kListed = kFound + kOriginWords,
  kAmended,
  kStale,
  kLenient,
  kLength,
  kFirstEntry,
};
enum EntryWord : uint32_t { kEntryBase, kEntrySize, kEntryId, kEntryGenericBase, kEntryWords };

// A distance is 0 inside an object, even beyond it and odd before it.
constexpr uint64_t kAtTheEnd = 2;
constexpr uint64_t kNearby = 2 * uint64_t{65536};
// The layer gives memory of unknown extent more than this.
constexpr uint64_t kVast = uint64_t{1} << 55;
constexpr uint64_t kNullPage = 4096;

constexpr auto kOutlined = spv::FunctionControlMask::DontInline;

uint64_t number_of(AddressSpace space) { return static_cast<uint64_t>(space); }

Operand space_bit(Operand id) { return id.like(1) << ((id & UINT32_MAX) >> kSpaceShift); }

Operand spaces_seen_from(Operand space) {
  const Operand all_but_constant = space.like(~(uint64_t{1} << number_of(AddressSpace::constant)));
  return space.is(number_of(AddressSpace::generic)).choose(all_but_constant, space.like(1) << space);
}

}  // namespace

Lookup::Lookup(Declarations& declarations)
    : declarations_(declarations),
      find_allocation_(declarations.fresh()),
      find_nearest_(declarations.fresh()),
      trace_(declarations.fresh()) {}

Operand Lookup::begin(Body& body, Operand given, uint32_t most_objects, uint32_t lenient_spaces) {
  const Operand known = body.words_variable(kFirstEntry + most_objects * kEntryWords);
  known[kListed].store(given[kAllocationCount].load());
  known[kAmended].store(given[kAmendedCount].load());
  known[kStale].store(given[kStaleCount].load());
  known[kLenient].store((given[kAnyAddressIsValid].load() << number_of(AddressSpace::global)) | lenient_spaces);
  known[kLength].store(kFirstEntry);
  return known;
}

void Lookup::make_known(Operand known, Operand pointer, Operand generic, const Origin& origin) {
  const Operand start = known[kLength].load();
  const Operand entry = known[start];
  const Operand is_vast = origin.size >= kVast;
  entry[kEntryBase].store(pointer.address() - origin.offset);
  entry[kEntrySize].store((!is_vast).choose(origin.size, 0));
  entry[kEntryId].store(origin.id);
  entry[kEntryGenericBase].store(generic.address() - origin.offset);
  known[kLenient].store(known[kLenient].load() | is_vast.choose(space_bit(origin.id), 0));
  known[kLength].store(start + kEntryWords);
}

Operand Lookup::length(Operand known) { return known[kLength]; }

Operand Lookup::find_nearest(const Context& context, Operand address, Operand space) const {
  return address.body->call(find_nearest_, address.type,
                            {context.known, context.table, context.amendments, address, space});
}

Origin Lookup::origin_of(const Context& context, Operand address, AddressSpace space) const {
  address.body->call(trace_, declarations_.type(Code::OpTypeVoid),
                     {context.known, context.table, context.amendments, address, address.like(number_of(space))});
  return Origin::load(context.known[kFound]);
}

Origin Lookup::reconsider(const Context& context, const Origin& origin, Operand address, Operand width,
                          Operand space) const {
  const Operand distance = find_nearest(context, address, space);
  const Origin found = Origin::load(context.known[kFound]);
  // A pointer to the start of an object belongs to it, unless it is also the end of the one that is accessed.
  const Operand ends_there = (found.size - found.offset + origin.offset).is(0);
  const Operand is_better = found.holds(width) && (!origin.id.has_any(kGuessedAtBase) || ends_there);
  return either((origin.id & kNumberMask).is(kUntraced).select(distance < kNearby, is_better), found, origin);
}

void Lookup::write_functions(Words& functions) const {
  write_find_allocation(functions);
  write_find_nearest(functions);
  write_trace(functions);
}

// A table is sorted and not empty. This gives the word at which the last entry at or below the address starts, or else
// 0.
void Lookup::write_find_allocation(Words& functions) const {
  const Id word = declarations_.integer(64);
  Body body(declarations_, find_allocation_, word, kOutlined);
  const Operand table = body.parameter(declarations_.pointer(spv::StorageClass::CrossWorkgroup, word));
  const Operand high = body.variable(body.parameter(word));
  const Operand address = body.parameter(word);
  const Operand low = body.variable(body.number(0));
  body.repeat_while([&] { return high.load() - low.load() >= 2; },
                    [&] {
                      const Operand middle = (low.load() + high.load()) >> 1;
                      const Operand is_below = table[middle * kAllocationWords].load() <= address;
                      low.store(is_below.select(middle, low.load()));
                      high.store(is_below.select(high.load(), middle));
                    });
  body.give(low.load() * kAllocationWords);
  body.finish(functions);
}

// This gives the distance, and leaves the origin in the list. Of objects that overlap it takes the largest.
void Lookup::write_find_nearest(Words& functions) const {
  const Id word = declarations_.integer(64);
  const Id global_words = declarations_.pointer(spv::StorageClass::CrossWorkgroup, word);
  Body body(declarations_, find_nearest_, word, kOutlined);
  const Operand known = body.parameter(declarations_.pointer(spv::StorageClass::Function, word));
  const Operand table = body.parameter(global_words);
  const Operand amendments = body.parameter(global_words);
  const Operand address = body.parameter(word);
  const Operand space = body.parameter(word);
  const Operand least = body.variable(body.number(kNearby));
  Origin{address, body.number(0), body.number(kNoObject)}.store(known[kFound]);

  const auto consider = [&](Operand entry, Operand base) {
    const Origin candidate{address - base, entry[kEntrySize].load(), entry[kEntryId].load()};
    const Operand beyond =
        (candidate.offset < candidate.size).select(base.like(0), (candidate.offset - candidate.size) * 2 + 2);
    const Operand distance = (address < base).select((base - address) * 2 + 1, beyond);
    const Operand is_larger = distance.is(least.load()) && known[kFound + 1].load() < candidate.size;
    const Operand is_visible = !candidate.size.is(0) && spaces_seen_from(space).has_any(space_bit(candidate.id));
    body.when(is_visible && (distance < least.load() || is_larger), [&] {
      least.store(distance);
      candidate.store(known[kFound]);
      // Private variables do not overlap, and the latest are the likeliest.
      body.when(distance.is(0) && space_bit(candidate.id).is(1), [&] { body.give(distance); });
    });
  };
  const Operand next = body.variable(known[kLength].load());
  const Operand base_word =
      space.is(number_of(AddressSpace::generic)).choose(body.number(kEntryGenericBase), kEntryBase);
  body.repeat_while([&] { return !next.load().is(kFirstEntry); },
                    [&] {
                      next.store(next.load() - kEntryWords);
                      consider(known[next.load()], known[next.load() + base_word].load());
                    });

  const auto with_entry = [&](Operand entries, Operand count, Operand at, const std::function<void(Operand)>& use) {
    body.when(!count.is(0), [&] { use(entries[body.call(find_allocation_, word, {entries, count, at})]); });
  };
  with_entry(amendments, known[kAmended].load(), address, [&](Operand entry) { consider(entry, entry.load()); });
  with_entry(table, known[kListed].load(), address, [&](Operand entry) {
    with_entry(amendments[known[kAmended].load() * kAllocationWords], known[kStale].load(), entry.load(),
               [&](Operand stale) { body.when(stale.load().is(entry.load()), [&] { body.give(least.load()); }); });
    consider(entry, entry.load());
  });
  body.give(least.load());
  body.finish(functions);
}

// A pointer that lies in no object is looked up again at each access, unless any address may be valid.
void Lookup::write_trace(Words& functions) const {
  const Id word = declarations_.integer(64);
  const Id global_words = declarations_.pointer(spv::StorageClass::CrossWorkgroup, word);
  Body body(declarations_, trace_, declarations_.type(Code::OpTypeVoid), kOutlined);
  const Context context{.known = body.parameter(declarations_.pointer(spv::StorageClass::Function, word)),
                        .table = body.parameter(global_words),
                        .amendments = body.parameter(global_words)};
  const Operand address = body.parameter(word);
  const Operand space = body.parameter(word);
  const Operand distance = find_nearest(context, address, space);
  Origin found = Origin::load(context.known[kFound]);
  found.id = found.id | found.offset.is(0).choose(body.number(kGuessed | kGuessedAtBase), kGuessed);
  const Operand is_lenient = context.known[kLenient].load().has_any(spaces_seen_from(space)) && address >= kNullPage;
  const Origin unbounded{body.number(kVast), body.number(2 * kVast), body.number(kUnbounded)};
  const Origin untraced{address, body.number(0), body.number(kUntraced | kGuessed)};
  either(distance <= kAtTheEnd, found, either(is_lenient, unbounded, untraced)).store(context.known[kFound]);
  body.act(Code::OpReturn);
  body.finish(functions);
}

}  // namespace clvet::compiler::spirv
