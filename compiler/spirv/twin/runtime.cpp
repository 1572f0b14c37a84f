#include "compiler/spirv/twin/runtime.hpp"

namespace clvet::compiler::spirv {
namespace {

using twin_abi::Header;

// Once one work-item has been stopped, the others get fewer trips, so that a large launch ends soon too.
constexpr uint64_t kMostTrips = 65536;
constexpr uint64_t kMostTripsOfFollowers = 256;
constexpr uint64_t kStopped = UINT64_MAX;
constexpr uint64_t kGroupTripsPerPoll = 16384;

constexpr uint32_t kSlotsPerWord = 64;
constexpr uint64_t kSkippedWord = offsetof(Header, has_skipped) / sizeof(uint32_t);
constexpr uint64_t kStoppedWord = offsetof(Header, has_stopped) / sizeof(uint32_t);
constexpr uint64_t kZeroWord = offsetof(Header, zero) / sizeof(uint32_t);
constexpr auto kCold = spv::FunctionControlMask::DontInline;

uint64_t number_of(twin_abi::Kind kind) { return static_cast<uint64_t>(kind); }

Operand load_afresh(Operand word) {
  const auto is_volatile = static_cast<uint32_t>(spv::MemoryAccessMask::Volatile);
  return word.body->compute(Code::OpLoad, word.body->declarations.integer(32), {word.id, is_volatile});
}

Operand update_atomically(Code op, Operand word, Operand value) {
  const Id scope = value.like(static_cast<uint32_t>(spv::Scope::Device)).id;
  return word.body->compute(op, value.type, {word.id, scope, value.like(0).id, value.id});
}

// All but one comparison is the same on every trip round a loop, and compilers hoist it.
Operand allows(const Origin& origin, Operand address, Operand width, Operand alignment, Operand denied) {
  const Operand is_usable = origin.size >= width && !origin.id.has_any(denied);
  return origin.offset < is_usable.choose(origin.size - width + 1, 0) && !address.has_any(alignment - 1);
}

}  // namespace

Runtime::Runtime(const TwinPlan& plan, Declarations& declarations)
    : lookup(declarations),
      plan_(plan),
      declarations_(declarations),
      record_(declarations.fresh()),
      diagnose_(declarations.fresh()),
      check_(declarations.fresh()),
      count_trip_(declarations.fresh()),
      poll_skips_(declarations.fresh()) {}

Operand Runtime::size(Body& body, spv::BuiltIn which, std::string_view name, uint32_t axis) const {
  const Id lane = declarations_.integer(plan_.module.pointer_size() * 8);
  const Operand sizes = body.compute(Code::OpLoad, declarations_.type(Code::OpTypeVector, {lane, 3}),
                                     {declarations_.built_in(which, name)});
  return body.compute(Code::OpCompositeExtract, lane, {sizes.id, axis}).resized(64);
}

Operand Runtime::work_item(Body& body) const {
  Operand item = body.number(0);
  for (const uint32_t axis : {2, 1, 0}) {
    item = item * size(body, spv::BuiltIn::GlobalSize, "GlobalSize", axis);
    item = item + size(body, spv::BuiltIn::GlobalInvocationId, "GlobalInvocationId", axis);
    item = item - size(body, spv::BuiltIn::GlobalOffset, "GlobalOffset", axis);
  }
  return item;
}

Operand Runtime::begin(Body& body, Operand report) const {
  const uint32_t words = kReported + plan_.source.slots.size() / kSlotsPerWord + 1;
  const Operand state = body.words_variable(words);
  state[kTripsSinceSkip].store(0);
  for (uint32_t word = kReported; word < words; ++word) state[word].store(0);
  // The first group is never a short one.
  body.when(work_item(body).is(0), [&] {
    for (const uint32_t axis : {0, 1, 2}) {
      const Operand local_size = size(body, spv::BuiltIn::WorkgroupSize, "WorkgroupSize", axis);
      report[offsetof(Header, local_size) / sizeof(uint32_t) + axis].store(local_size.resized(32));
    }
  });
  return state;
}

void Runtime::ask_for_continuations(Body& body, Operand report) {
  const Operand zero = report[kZeroWord];
  const Id scope = body.number(static_cast<uint32_t>(spv::Scope::Workgroup), 32).id;
  const auto semantics = spv::MemorySemanticsMask::SequentiallyConsistent | spv::MemorySemanticsMask::WorkgroupMemory;
  const Words barrier{scope, scope, body.number(static_cast<uint32_t>(semantics), 32).id};
  const Id after = body.declarations.fresh();
  body.repeat_while([&] { return !load_afresh(zero).is(0); },
                    [&] {
                      const Id rest = body.declarations.fresh();
                      body.act(Code::OpControlBarrier, barrier);
                      body.act(Code::OpBranchConditional, {load_afresh(zero).is(1).id, after, rest});
                      body.start_block(rest);
                      body.act(Code::OpControlBarrier, barrier);
                    });
  body.go_to(after);
}

Operand Runtime::check(const Context& context, const Effect& effect, Operand slot, const Origin& origin,
                       Operand address, Operand width) const {
  const uint64_t denied =
      (effect.reads ? twin_abi::kNoRead : 0) | (effect.writes ? twin_abi::kNoWrite : 0) | twin_abi::kUndeclared;
  const auto space = static_cast<uint64_t>(Types::space_of(plan_.types.of(effect.pointer)));
  return slot.body->call(check_, declarations_.boolean(),
                         context.followed_by({origin.offset, origin.size, origin.id, slot, address, width,
                                              slot.like(effect.alignment), slot.like(denied), slot.like(space)}));
}

Operand Runtime::goes_on(const Context& context, uint32_t slot, Operand wants_to, const Operand* trips) const {
  Body& body = *wants_to.body;
  const Operand answer = body.variable(wants_to);
  if (trips != nullptr) {
    // The members of a group count the same trips, and at the same trip they all read whether an access was skipped.
    trips->store(trips->load() + 1);
    body.when(wants_to && !trips->load().has_any(kGroupTripsPerPoll - 1),
              [&] { answer.store(!body.call(poll_skips_, wants_to.type, {context.report, body.number(slot)})); });
    return answer.load();
  }
  const Operand since_skip = context.state[kTripsSinceSkip].load();
  body.when(wants_to && !since_skip.is(0), [&] {
    const Operand counted = call_rarely(count_trip_, since_skip.type, {context.report, body.number(slot), since_skip});
    context.state[kTripsSinceSkip].store(counted);
    answer.store(!counted.is(kStopped));
  });
  return answer.load();
}

// Intel's vectoriser makes a conditional call even if no lane wants it, but it jumps over a loop. So the call stands in
// a loop that runs once. PoCL would put barriers into that loop.
Operand Runtime::call_rarely(Id function, Id result_type, const std::vector<Operand>& arguments) const {
  const Operand report = arguments.front();
  Body& body = *report.body;
  if (plan_.request.is_for_pocl()) return body.call(function, result_type, arguments);
  const Id round = declarations_.fresh();
  const Id after = declarations_.fresh();
  body.go_to(round);
  const Operand result = body.call(function, result_type, arguments);
  body.act(Code::OpBranchConditional, {load_afresh(report[kZeroWord]).is(0).id, after, round});
  body.start_block(after);
  return result;
}

void Runtime::record(Operand report, Operand slot, Operand kind, Operand object, Operand first, Operand second) const {
  slot.body->call(record_, declarations_.boolean(), {report, slot * twin_abi::kKinds + kind, object, first, second});
}

void Runtime::write_functions(Words& functions) const {
  if (plan_.source.looks_up_pointers) lookup.write_functions(functions);
  write_record(functions);
  write_diagnose(functions);
  write_check(functions);
  write_count_trip(functions);
  write_poll_skips(functions);
}

// This gives whether it wrote a twin_abi::Record.
void Runtime::write_record(Words& functions) const {
  using namespace twin_abi;
  const Id word = declarations_.integer(64);
  Body body(declarations_, record_, declarations_.boolean(), kCold);
  const Operand report = body.parameter(Context::report_type(declarations_));
  const Operand channel = body.parameter(word);
  const Operand object = body.parameter(word);
  const Operand first = body.parameter(word);
  const Operand second = body.parameter(word);
  const Operand item = work_item(body);
  const Operand one = body.number(1, 32);

  const Operand counters = report[channel * 2 + sizeof(Header) / sizeof(uint32_t)];
  const Operand rank = (item < UINT32_MAX - 1).select(one.like(UINT32_MAX) - item.resized(32), one);
  const Operand is_first = update_atomically(Code::OpAtomicIAdd, counters, one).is(0);
  const Operand is_lowest = update_atomically(Code::OpAtomicUMax, counters[1], rank) < rank;
  body.when(!is_first && !is_lowest, [&] { body.give(body.truth(false)); });
  const Operand place =
      update_atomically(Code::OpAtomicIAdd, report[is_first.choose(body.number(0), 1)], one).resized(64);
  body.when(place >= is_first.choose(body.number(kFirstRecords), kBetterRecords),
            [&] { body.give(body.truth(false)); });

  const Operand index = is_first.select(place, place + kFirstRecords);
  const Operand record =
      report[(index * sizeof(Record) + records_offset(plan_.source.slots.size())) / sizeof(uint32_t)];
  for (uint64_t at = 0;
       const Operand& field : {channel, object, item, item >> 32, first, first >> 32, second, second >> 32}) {
    record[at++].store(field.resized(32));
  }
  body.give(body.truth(true));
  body.finish(functions);
}

// This reports what is wrong with an access, and gives whether it is to happen all the same.
void Runtime::write_diagnose(Words& functions) const {
  using namespace twin_abi;
  const Id word = declarations_.integer(64);
  Body body(declarations_, diagnose_, declarations_.boolean(), kCold);
  const Operand report = body.parameter(Context::report_type(declarations_));
  const Operand is_first_report = body.parameter(declarations_.boolean());
  const Origin origin = Origin::parameters_of(body);
  const Operand slot = body.parameter(word);
  const Operand address = body.parameter(word);
  const Operand width = body.parameter(word);
  const Operand is_misaligned = address.has_any(body.parameter(word) - 1);

  const Operand is_inside = origin.holds(width);
  Operand kind =
      origin.id.has_any(kUndeclared).choose(body.number(number_of(Kind::undeclared_svm)), number_of(Kind::forbidden));
  kind = (!is_misaligned).choose(kind, number_of(Kind::misaligned));
  kind = is_inside.choose(kind, number_of(Kind::out_of_bounds));
  const Operand happens = (is_inside && !is_misaligned) || body.truth(plan_.request.performs_bad_accesses);
  body.when(is_first_report, [&] {
    const Operand number = origin.id & kNumberMask;
    record(report, slot, kind, number, (number >= kAllocation).select(address, origin.offset), width);
    body.when(!happens, [&] { report[kSkippedWord].store(1); });
  });
  body.give(happens);
  body.finish(functions);
}

// The state is handed to no cold function, so that the driver can keep it in registers.
void Runtime::write_check(Words& functions) const {
  const Id word = declarations_.integer(64);
  Body body(declarations_, check_, declarations_.boolean(), spv::FunctionControlMask::Inline);
  const Context context = Context::parameters_of(body, plan_.source.looks_up_pointers);
  Origin origin = Origin::parameters_of(body);
  const Operand slot = body.parameter(word);
  const Operand address = body.parameter(word);
  const Operand width = body.parameter(word);
  const Operand alignment = body.parameter(word);
  const Operand denied = body.parameter(word);
  const Operand space = body.parameter(word);
  const auto leave_if_allowed = [&] {
    body.when(allows(origin, address, width, alignment, denied), [&] { body.give(body.truth(true)); });
  };
  leave_if_allowed();
  body.when(width.is(0), [&] { body.give(body.truth(true)); });
  if (plan_.source.looks_up_pointers) {
    const Operand best = body.words_variable(kOriginWords);
    origin.store(best);
    body.when(origin.id.has_any(kGuessed) && !origin.holds(width),
              [&] { lookup.reconsider(context, origin, address, width, space).store(best); });
    origin = Origin::load(best);
    leave_if_allowed();
  }
  const Operand reported = context.state[slot / kSlotsPerWord + kReported];
  const Operand bit = slot.like(1) << (slot & (kSlotsPerWord - 1));
  const Operand is_first_report = !reported.load().has_any(bit);
  reported.store(reported.load() | bit);
  const Operand happens = call_rarely(
      diagnose_, declarations_.boolean(),
      {context.report, is_first_report, origin.offset, origin.size, origin.id, slot, address, width, alignment});
  const Operand since_skip = context.state[kTripsSinceSkip];
  since_skip.store(since_skip.load() | happens.choose(body.number(0), 1));
  body.give(happens);
  body.finish(functions);
}

// This gives the new count of trips.
void Runtime::write_count_trip(Words& functions) const {
  const Id word = declarations_.integer(64);
  Body body(declarations_, count_trip_, word, kCold);
  const Operand report = body.parameter(Context::report_type(declarations_));
  const Operand slot = body.parameter(word);
  const Operand trips = body.parameter(word);
  const Operand limit = load_afresh(report[kStoppedWord]).is(0).choose(body.number(kMostTrips), kMostTripsOfFollowers);
  body.when(trips < limit, [&] { body.give(trips + 1); });
  body.when(!trips.is(kStopped), [&] {
    report[kStoppedWord].store(1);
    record(report, slot, slot.like(number_of(twin_abi::Kind::loop_stopped)), slot.like(0), slot.like(0), slot.like(0));
  });
  body.give(body.number(kStopped));
  body.finish(functions);
}

void Runtime::write_poll_skips(Words& functions) const {
  Body body(declarations_, poll_skips_, declarations_.boolean(), kCold);
  const Operand report = body.parameter(Context::report_type(declarations_));
  const Operand slot = body.parameter(declarations_.integer(64));
  const Operand has_skipped = !load_afresh(report[kSkippedWord]).is(0);
  body.when(has_skipped, [&] {
    record(report, slot, slot.like(number_of(twin_abi::Kind::loop_stopped)), slot.like(0), slot.like(0), slot.like(0));
  });
  body.give(has_skipped);
  body.finish(functions);
}

}  // namespace clvet::compiler::spirv
