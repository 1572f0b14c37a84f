#include "tests/unit/prover/random_kernel.hpp"

#include <algorithm>
#include <utility>

namespace clvet::proof {
namespace {

constexpr std::array kTypeNames{"int", "uint", "long", "ulong"};

/// The operands have been converted to their common type. Divisors are positive.
uint64_t apply_operator(const std::string& op, int64_t a, int64_t b, bool is_signed, int bits) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  if (op == "+") return x + y;
  if (op == "-") return x - y;
  if (op == "*") return x * y;
  if (op == "/") return is_signed ? a / b : x / y;
  if (op == "%") return is_signed ? a % b : x % y;
  if (op == "&") return x & y;
  if (op == "|") return x | y;
  if (op == "^") return x ^ y;
  if (op == "<<") return x << (y & (bits - 1));
  if (op == ">>") return is_signed ? a >> (y & (bits - 1)) : x >> (y & (bits - 1));
  const bool less = is_signed ? a < b : x < y;
  if (op == "min") return less ? x : y;
  if (op == "max") return less ? y : x;
  if (op == "<" || op == ">=") return less == (op == "<");
  if (op == "==" || op == "!=") return (x == y) == (op == "==");
  return (less || x == y) == (op == "<=");
}

}  // namespace

RandomKernel::RandomKernel(uint32_t seed, const std::string& name) : random_(seed) {
  emit("kernel void " + name + "(global int* a, global int* b, const global int* data, int n, uint m) {");
  body_ = block(3, false);
  emit("}");
}

void RandomKernel::emit(const std::string& line) {
  source_ += line + "\n";
  ++lines_;
}

int64_t RandomKernel::fit(uint64_t bits, Type type) {
  if (type == Type::int_) return static_cast<int32_t>(bits);
  return static_cast<int64_t>(type == Type::uint ? static_cast<uint32_t>(bits) : bits);
}

RandomKernel::Expression RandomKernel::cast(const Expression& operand, Type type) {
  return {std::string("(") + kTypeNames[static_cast<int>(type)] + ")" + operand.text, type,
          [value = operand.value, type](Machine& m) { return fit(value(m), type); }};
}

RandomKernel::Expression RandomKernel::literal(int value) {
  return {"(" + std::to_string(value) + ")", Type::int_, [value](Machine&) { return value; }};
}

RandomKernel::Expression RandomKernel::name_of(const Variable& variable) {
  return {variable.name, variable.type, [slot = variable.slot](Machine& m) { return m.variables[slot]; }};
}

RandomKernel::Expression RandomKernel::combine(const std::string& op, const Expression& left, const Expression& right) {
  const bool shifts = op == "<<" || op == ">>";
  const bool compares = !shifts && op.find_first_of("<>=") != std::string::npos;
  const Type common = shifts ? left.type : std::max(left.type, right.type);
  const Type type = compares ? Type::int_ : common;
  const Expression a = cast(left, common);
  const Expression b = cast(right, common);
  const std::string text =
      op[0] == 'm' ? op + "(" + a.text + ", " + b.text + ")" : "(" + left.text + " " + op + " " + right.text + ")";
  return {text, type, [op, common, type, compares, x = a.value, y = b.value](Machine& m) {
            const bool is_signed = common == Type::int_ || common == Type::long_;
            const bool overflowed_before = std::exchange(m.has_overflowed, false);
            const int64_t first = x(m);
            const int64_t second = y(m);
            const auto exact =
                static_cast<int64_t>(apply_operator(op, first, second, is_signed, common >= Type::long_ ? 64 : 32));
            int64_t result = fit(exact, type);
            if (compares) {
              if (std::exchange(m.has_overflowed, false) && m.is_hostile) result = 1 - result;
            } else if (type == Type::int_ && (op == "+" || op == "-" || op == "*")) {
              m.has_overflowed |= result != exact;
              m.has_ever_overflowed |= result != exact;
            }
            m.has_overflowed |= overflowed_before;
            return result;
          }};
}

RandomKernel::Expression RandomKernel::leaf() {
  using Field = std::array<uint64_t, 2> Machine::*;
  static const std::array<std::pair<std::string, Field>, 7> kQueries{{{"get_global_id", &Machine::global_id},
                                                                      {"get_global_id", &Machine::global_id},
                                                                      {"get_global_id", &Machine::global_id},
                                                                      {"get_local_id", &Machine::local_id},
                                                                      {"get_group_id", &Machine::group_id},
                                                                      {"get_global_size", &Machine::global_size},
                                                                      {"get_local_size", &Machine::local_size}}};
  const int kind = pick(20);
  if (kind < 4) return literal(pick(10) - 1);
  if (kind < 9) return name_of(scope_.back());
  if (kind < 13) return name_of(scope_[pick(scope_.size())]);
  if (kind == 13 && pick(2) == 0) {
    const Expression index = combine("&", leaf(), literal(7));
    return {"data[" + index.text + "]", Type::int_, [value = index.value](Machine& m) { return m.data[value(m)]; }};
  }
  const auto& [name, field] = kQueries[pick(kQueries.size())];
  const int dimension = pick(4) == 0;
  const Expression query{name + "(" + std::to_string(dimension) + ")", Type::ulong,
                         [field = field, dimension](Machine& m) { return (m.*field)[dimension]; }};
  return pick(2) == 0 ? cast(query, Type::int_) : query;
}

RandomKernel::Expression RandomKernel::choice(int depth) {
  const Expression test = condition(0);
  const Expression first = expression(depth - 1);
  const Expression second = cast(expression(depth - 1), first.type);
  return {"(" + test.text + " ? " + first.text + " : " + second.text + ")", first.type,
          [c = test.value, x = first.value, y = second.value](Machine& m) { return c(m) != 0 ? x(m) : y(m); }};
}

RandomKernel::Expression RandomKernel::expression(int depth) {
  static const std::vector<std::string> kOperators{"+", "+", "+", "+", "-",  "-",  "*",   "*",  "/",
                                                   "%", "&", "|", "^", "<<", ">>", "min", "max"};
  const int kind = pick(12);
  if (depth <= 0 || kind < 2) return leaf();
  if (kind == 2) return choice(depth);
  const Expression left = expression(depth - 1);
  if (kind == 3) return cast(left, static_cast<Type>(pick(4)));
  const std::string& op = kOperators[pick(kOperators.size())];
  const Expression right = pick(3) == 0 ? literal(1 + pick(8)) : expression(depth - 1);
  if (op != "/" && op != "%") return combine(op, left, right);
  return combine(op, left, combine("max", cast(right, Type::int_), literal(1)));
}

RandomKernel::Expression RandomKernel::condition(int depth) {
  static const std::vector<std::string> kComparisons{"<", "<", "<", "<=", ">", ">=", "==", "!="};
  if (depth <= 0 || pick(3) != 0) {
    const Expression left = expression(pick(2));
    const Expression right = expression(pick(2));
    return combine(kComparisons[pick(kComparisons.size())], left, right);
  }
  const Expression left = condition(depth - 1);
  const Expression right = condition(depth - 1);
  const bool both = pick(2) == 0;
  return {"(" + left.text + (both ? " && " : " || ") + right.text + ")", Type::int_,
          [both, x = left.value, y = right.value](Machine& m) { return both ? x(m) && y(m) : x(m) || y(m); }};
}

RandomKernel::Statement RandomKernel::block(int depth, bool in_loop) {
  const size_t outer = scope_.size();
  std::vector<Statement> statements;
  for (int count = 1 + pick(3); count > 0; --count) statements.push_back(statement(depth, in_loop));
  statements.push_back(access());
  scope_.resize(outer);
  return [statements](Machine& m) {
    for (const Statement& next : statements) {
      if (const Flow flow = next(m); flow != Flow::next) return flow;
    }
    return Flow::next;
  };
}

RandomKernel::Statement RandomKernel::statement(int depth, bool in_loop) {
  const int kind = pick(depth > 0 ? 10 : 6);
  if (kind < 2 && slots_ < 48) return declaration();
  if (kind < 4) return assignment();
  if (kind == 5 && pick(3) == 0) return barrier();
  if (kind == 4) return leave(in_loop);
  if (kind == 5 || slots_ >= 48) return access();
  return kind < 8 ? branch(depth, in_loop) : loop(depth);
}

RandomKernel::Statement RandomKernel::access() {
  const Expression index = expression(pick(3));
  const Expression second = pick(8) == 0 ? condition(0) : literal(pick(2));
  const bool writes = pick(2) == 0;
  const std::string element = "(" + second.text + " ? b : a)[" + index.text + "]";
  const int line = lines_;
  emit(writes ? element + " = 0;" : "(void)(" + element + " + 1);");
  return [line, writes, buffer = second.value, at = index.value](Machine& m) {
    const auto bytes = static_cast<int64_t>(static_cast<uint64_t>(at(m)) * 4);
    m.accesses.push_back({line, buffer(m) != 0, bytes / 4, writes});
    return Flow::next;
  };
}

RandomKernel::Statement RandomKernel::barrier() {
  const int line = lines_;
  emit("barrier(CLK_GLOBAL_MEM_FENCE);");
  return [line](Machine& m) {
    std::vector<int> place{line};
    place.insert(place.end(), m.rounds.begin(), m.rounds.end());
    m.barriers.insert(place);
    return Flow::next;
  };
}

RandomKernel::Statement RandomKernel::declaration() {
  const Expression start = expression(2);
  const Variable variable{"v" + std::to_string(slots_), static_cast<Type>(pick(6) % 4), slots_};
  ++slots_;
  emit(std::string(kTypeNames[static_cast<int>(variable.type)]) + " " + variable.name + " = " + start.text + ";");
  scope_.push_back(variable);
  return [variable, value = start.value](Machine& m) {
    m.variables[variable.slot] = fit(value(m), variable.type);
    return Flow::next;
  };
}

RandomKernel::Statement RandomKernel::assignment() {
  static const std::vector<std::string> kOperators{"+", "+", "+", "-", "*", ">>", "<<", ""};
  const Variable variable = scope_[pick(scope_.size())];
  const std::string& op = kOperators[pick(kOperators.size())];
  const Expression right = pick(2) == 0 ? literal(1 + pick(3)) : expression(1);
  emit(variable.name + " " + op + "= " + right.text + ";");
  return [variable, value = (op.empty() ? right : combine(op, name_of(variable), right)).value](Machine& m) {
    m.variables[variable.slot] = fit(value(m), variable.type);
    return Flow::next;
  };
}

RandomKernel::Statement RandomKernel::branch(int depth, bool in_loop) {
  const Expression test = condition(1);
  emit("if (" + test.text + ") {");
  const Statement first = block(depth - 1, in_loop);
  Statement second = [](Machine&) { return Flow::next; };
  if (pick(2) == 0) {
    emit("} else {");
    second = block(depth - 1, in_loop);
  }
  emit("}");
  return [c = test.value, first, second](Machine& m) { return c(m) != 0 ? first(m) : second(m); };
}

RandomKernel::Statement RandomKernel::leave(bool in_loop) {
  constexpr std::array kWords{"", "break", "continue", "return"};
  const Expression test = condition(1);
  const Flow flow = in_loop ? static_cast<Flow>(1 + pick(3)) : Flow::return_;
  emit("if (" + test.text + ") " + kWords[static_cast<int>(flow)] + ";");
  return [c = test.value, flow](Machine& m) { return c(m) != 0 ? flow : Flow::next; };
}

RandomKernel::Statement RandomKernel::loop(int depth) {
  static const std::vector<std::array<std::string, 2>> kShapes{{"<", "+"}, {"<", "+"},  {"<", "+"},  {"<=", "+"},
                                                               {">", "-"}, {">=", "-"}, {"!=", "+"}, {"<", "*"},
                                                               {">", "/"}, {">", ">>"}};
  const auto& [comparison, op] = kShapes[pick(kShapes.size())];
  const Expression bound = op == "+" || op == "*" ? expression(pick(2)) : literal(pick(2));
  Expression amount = literal(op == "*" || op == "/" ? 2 : 1 + pick(5) / 3);
  if (op == "+" && pick(3) == 0) amount = leaf();
  const Statement start = declaration();
  const Variable counter = scope_.back();
  const Expression test = combine(comparison, name_of(counter), bound);
  const bool tests_first = pick(5) != 0;
  const std::string step = counter.name + " " + op + "= " + amount.text;
  emit(tests_first ? "for (; " + test.text + "; " + step + ") {" : "do {");
  const Statement body = block(depth - 1, true);
  emit(tests_first ? "}" : "} while (" + step + ", " + test.text + ");");
  return [=, c = test.value, next = combine(op, name_of(counter), amount).value](Machine& m) {
    start(m);
    m.rounds.push_back(0);
    for (bool first = true; (first && !tests_first) || c(m) != 0; first = false) {
      const Flow flow = --m.fuel < 0 ? Flow::return_ : body(m);
      if (flow == Flow::return_) return flow;
      if (flow == Flow::break_) break;
      m.variables[counter.slot] = fit(next(m), counter.type);
      ++m.rounds.back();
    }
    m.rounds.pop_back();
    return Flow::next;
  };
}

}  // namespace clvet::proof
