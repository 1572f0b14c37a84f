#include "tests/unit/prover/random_sharing.hpp"

#include <fmt/format.h>

#include <map>

namespace clvet::proof {

RandomSharing::RandomSharing(uint32_t seed) : random_(seed) {
  emit("void wait_for(cl_mem_fence_flags flags) { barrier(flags); }");
  emit("kernel void k(global int* shared, const global int* data, int n) {");
  emit(fmt::format("local int tile[{}];", SharingRun::kElements));
  emit("int x = get_local_id(0), y = get_local_id(1), lane = y * get_local_size(0) + x, sum = 0;");
  emit("int size = get_local_size(0) * get_local_size(1), group = get_group_id(0), item = group * size + lane;");
  const Statement start = fill();
  const Statement rest = block(3, true);
  emit("}");
  body_ = [start, rest](SharingRun& run) {
    start(run);
    return rest(run);
  };
}

int RandomSharing::emit(const std::string& line) {
  source_ += line + "\n";
  return ++lines_;
}

RandomSharing::Expression RandomSharing::literal(int value) {
  return {std::to_string(value), [value](const SharingRun&) { return value; }};
}

RandomSharing::Expression RandomSharing::combine(const Expression& left, const std::string& op,
                                                 const Expression& right) {
  static const std::map<std::string, std::function<int(int, int)>> kOperations{
      {"+", std::plus()},    {"-", std::minus()},     {"*", std::multiplies()},   {"/", std::divides()},
      {"%", std::modulus()}, {"&", std::bit_and()},   {"^", std::bit_xor()},      {"<", std::less()},
      {">", std::greater()}, {"==", std::equal_to()}, {"!=", std::not_equal_to()}};
  return {fmt::format("({} {} {})", left.text, op, right.text),
          [a = left.value, b = right.value, apply = kOperations.at(op)](const SharingRun& run) {
            return apply(a(run), b(run));
          }};
}

// Gives a value that the whole group agrees on.
RandomSharing::Expression RandomSharing::uniform() {
  if (const int loop = pick(3); loop < std::ssize(loop_is_uniform_) && loop_is_uniform_[loop]) {
    return {fmt::format("i{}", loop), [loop](const SharingRun& run) { return run.counters[loop]; }};
  }
  const int kind = pick(12);
  if (kind < 3) return {"n", [](const SharingRun& run) { return run.n; }};
  if (kind == 3) return {"size", [](const SharingRun& run) { return run.group_size; }};
  if (kind == 4) return {"group", [](const SharingRun& run) { return run.group; }};
  if (kind == 5) return {"(data[group & 7] & 3)", [](const SharingRun& run) { return run.data[run.group & 7] & 3; }};
  return literal(pick(4));
}

// Gives a value that differs within the group.
RandomSharing::Expression RandomSharing::own() {
  if (const int loop = pick(3); loop < std::ssize(loop_is_uniform_) && !loop_is_uniform_[loop]) {
    return {fmt::format("i{}", loop), [loop](const SharingRun& run) { return run.counters[loop]; }};
  }
  const int kind = pick(16);
  if (kind == 0) return {"x", [](const SharingRun& run) { return run.local_id[0]; }};
  if (kind == 1) return {"item", [](const SharingRun& run) { return run.item; }};
  if (kind == 2) return {"(data[lane & 7] & 7)", [](const SharingRun& run) { return run.data[run.lane & 7] & 7; }};
  if (kind < 5) return {"(size - 1 - lane)", [](const SharingRun& run) { return run.group_size - 1 - run.lane; }};
  return {"lane", [](const SharingRun& run) { return run.lane; }};
}

RandomSharing::Expression RandomSharing::index(bool is_local) {
  const Expression size{"size", [](const SharingRun& run) { return run.group_size; }};
  Expression place = own();
  const int kind = pick(14);
  if (kind < 2) place = combine(place, "+", uniform());
  if (kind == 2) place = combine(place, "^", literal(1));
  if (kind == 3) place = combine(combine(place, "*", literal(2)), "+", literal(pick(2)));
  if (kind == 4) place = combine(place, "+", combine(combine(uniform(), "&", literal(1)), "*", size));
  if (kind == 5) place = combine(combine(place, "+", uniform()), "%", size);
  if (kind == 6) place = combine(place, "/", literal(2));
  if (kind == 7) place = uniform();
  if (is_local || pick(6) == 0) return place;
  return combine(place, "+", {"group * 16", [](const SharingRun& run) { return run.group * 16; }});
}

RandomSharing::Expression RandomSharing::condition(bool is_uniform) {
  static const std::array<std::string, 5> kComparisons{"<", "<", ">", "==", "!="};
  Expression left = is_uniform ? uniform() : own();
  if (pick(4) == 0) left = combine(left, "%", literal(2));
  const std::string& comparison = kComparisons[pick(kComparisons.size())];
  return combine(left, comparison, uniform());
}

RandomSharing::Statement RandomSharing::block(int depth, bool is_uniform) {
  std::vector<Statement> statements;
  for (int count = 1 + pick(4); count > 0; --count) statements.push_back(statement(depth, is_uniform));
  return [statements](SharingRun& run) {
    for (const Statement& next : statements) {
      if (const Flow flow = next(run); flow != Flow::next) return flow;
    }
    return Flow::next;
  };
}

RandomSharing::Statement RandomSharing::statement(int depth, bool is_uniform) {
  const int kind = pick(depth > 0 ? 14 : 9);
  if (kind < 4 && (is_uniform || pick(30) == 0)) return barrier();
  if (kind == 4 && !loop_is_uniform_.empty()) return leave(is_uniform && loop_is_uniform_.back());
  if (kind < 9) return access();
  const bool stays_uniform = is_uniform && pick(3) != 0;
  return kind < 11 ? branch(depth, stays_uniform) : loop(depth, stays_uniform);
}

// Most kernels begin by filling some of the tile, so that not every read is of unwritten memory.
RandomSharing::Statement RandomSharing::fill() {
  const int count = std::array{0, 8, 12, 16, 64, 64}[pick(6)];
  const int line = emit(fmt::format("for (int i = lane; i < {}; i += size) tile[i] = 0;", count));
  return [line, count, wait = barrier()](SharingRun& run) {
    for (int i = run.lane; i < count; i += run.group_size) {
      run.accesses.push_back({.line = line, .is_local = true, .element = i, .writes = true});
    }
    return wait(run);
  };
}

RandomSharing::Statement RandomSharing::access() {
  SharingRun::Access access{.is_local = pick(3) != 0};
  const Expression element = index(access.is_local);
  const Expression stored = pick(2) == 0 ? own() : uniform();
  const std::string place = fmt::format("{}[{}]", access.is_local ? "tile" : "shared", element.text);
  const int kind = pick(12);
  access.reads = kind >= 5;
  access.writes = kind < 7;
  access.is_atomic = kind == 6;
  access.width = kind == 7 ? 2 : 1;
  std::string text = fmt::format("sum ^= {};", place);
  if (kind < 6) text = fmt::format("{} {} {};", place, access.reads ? "^=" : "=", stored.text);
  if (access.is_atomic) text = fmt::format("atomic_inc(&{});", place);
  if (access.width == 2) text = fmt::format("sum ^= vload2(0, &{}).y;", place);
  access.line = emit(text);
  return [access, at = element.value, value = stored.value](SharingRun& run) {
    SharingRun::Access& made = run.accesses.emplace_back(access);
    made.element = at(run);
    made.value = value(run);
    made.interval = run.intervals[access.is_local ? 1 : 0];
    return Flow::next;
  };
}

RandomSharing::Statement RandomSharing::barrier() {
  const int kind = pick(8);
  const bool is_global = kind != 0;
  const bool is_local = kind != 1;
  const char* function = pick(4) == 0 ? "wait_for" : "barrier";
  const int line = emit(fmt::format("{}({} | {});", function, is_global ? "CLK_GLOBAL_MEM_FENCE" : "0",
                                    is_local ? "CLK_LOCAL_MEM_FENCE" : "0"));
  return [=](SharingRun& run) {
    run.intervals[0] += is_global ? 1 : 0;
    run.intervals[1] += is_local ? 1 : 0;
    run.barriers.emplace_back(run.rounds).push_back(line);
    return Flow::next;
  };
}

RandomSharing::Statement RandomSharing::branch(int depth, bool is_uniform) {
  const Expression test = condition(is_uniform);
  emit("if " + test.text + " {");
  const Statement first = block(depth - 1, is_uniform);
  Statement second = [](SharingRun&) { return Flow::next; };
  if (pick(3) == 0) {
    emit("} else {");
    second = block(depth - 1, is_uniform);
  }
  emit("}");
  return [holds = test.value, first, second](SharingRun& run) { return holds(run) != 0 ? first(run) : second(run); };
}

RandomSharing::Statement RandomSharing::leave(bool is_uniform) {
  const Expression test = condition(is_uniform && pick(8) != 0);
  const Flow flow = pick(2) == 0 ? Flow::break_ : Flow::continue_;
  emit(fmt::format("if {} {};", test.text, flow == Flow::break_ ? "break" : "continue"));
  return [holds = test.value, flow](SharingRun& run) { return holds(run) != 0 ? flow : Flow::next; };
}

RandomSharing::Statement RandomSharing::loop(int depth, bool is_uniform) {
  const size_t number = loop_is_uniform_.size();
  const Expression counter{fmt::format("i{}", number),
                           [number](const SharingRun& run) { return run.counters[number]; }};
  const Expression size{"size", [](const SharingRun& run) { return run.group_size; }};
  const int kind = is_uniform ? pick(5) : 5;
  Expression start = literal(kind == 3 ? 1 : 0);
  Expression test = combine(counter, "<", kind == 3 ? size : uniform());
  Expression next = kind == 3 ? combine(counter, "*", literal(2)) : combine(counter, "+", literal(1));
  if (kind == 4) {
    start = combine(size, "/", literal(2));
    test = combine(counter, ">", literal(0));
    next = combine(counter, "/", literal(2));
  } else if (kind == 5) {
    start = own();
    test = combine(counter, "<", literal(1 + pick(16)));
    next = combine(counter, "+", size);
  }
  const bool tests_first = kind != 2;
  emit(tests_first
           ? fmt::format("for (int {0} = {1}; {2}; {0} = {3}) {{", counter.text, start.text, test.text, next.text)
           : fmt::format("{{ int {} = {}; do {{", counter.text, start.text));
  loop_is_uniform_.push_back(is_uniform);
  const Statement body = block(depth - 1, is_uniform);
  loop_is_uniform_.pop_back();
  emit(tests_first ? "}" : fmt::format("}} while ({} = {}, {}); }}", counter.text, next.text, test.text));
  return [=](SharingRun& run) {
    run.counters.push_back(start.value(run));
    run.rounds.push_back(0);
    for (bool first = true; (first && !tests_first) || test.value(run) != 0; first = false) {
      if (body(run) == Flow::break_) break;
      run.counters.back() = next.value(run);
      ++run.rounds.back();
    }
    run.counters.pop_back();
    run.rounds.pop_back();
    return Flow::next;
  };
}

}  // namespace clvet::proof
