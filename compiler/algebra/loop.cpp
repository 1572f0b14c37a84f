#include "compiler/algebra/loop.hpp"

#include <set>

#include "compiler/algebra/recurrence.hpp"

namespace clvet::compiler {
namespace {

/// Gives a type whose values can be negated or summed a few at a time without overflowing `type`.
IntType far_from_overflow(IntType type) { return {static_cast<uint8_t>(type.bits - 2), type.is_signed}; }

}  // namespace

Loop::Loop(Graph& graph, State& state, LoopChanges& changes)
    : graph_(graph),
      changes_(changes),
      round_(graph.iteration()),
      begun_(graph.opaque(kBoolean)),
      entered_(state.guard()),
      outer_steps_(state.path().size()),
      inside_(graph, round_),
      after_(graph, round_) {
  state.assume(graph, begun_);
  for (const auto& [place, change] : changes) generalise(state, place.first, place.second, change);
  head_ = state;
}

void Loop::generalise(State& state, uint32_t variable, uint64_t offset, const Change& change) {
  const Scalar* found = state.variable(variable) ? scalar_at(*state.variable(variable), offset) : nullptr;
  if (!found) return;
  graph_.spend(state.variable(variable)->size());
  const Scalar start = *found;
  Value replacement;
  if (!change.lost && start.kind <= Scalar::Kind::pointer) {
    const bool is_pointer = start.kind == Scalar::Kind::pointer;
    Scalar current = start;
    if (change.number) current.number = graph_.opaque(is_pointer ? kLong : start.type);
    if (is_pointer && change.object) current.object = graph_.opaque(kLong);
    carried_.push_back({variable, start, current, current});
    current.offset = 0;
    replacement.push_back(current);
  }
  Value value = *state.variable(variable);
  overwrite(value, offset, start.size, replacement);
  state.set_variable(variable, std::move(value));
}

bool Loop::learn_changes(const State& back_edge) {
  bool learnt = false;
  graph_.spend(head_.weight());
  for (uint32_t variable = 0; back_edge.live() && variable < head_.variable_count(); ++variable) {
    const Value* before = head_.variable(variable);
    const Value* after = back_edge.variable(variable);
    if (!before || before == after) continue;
    for (const Scalar& scalar : *before) {
      const Scalar* next = after ? scalar_at(*after, scalar.offset) : nullptr;
      const bool lost = !next || !next->same_shape(scalar);
      if (!lost && next->number == scalar.number && next->object == scalar.object) continue;
      const auto [entry, is_new] = changes_.try_emplace({variable, scalar.offset});
      Change& change = entry->second;
      const Change seen{.number = change.number || lost || next->number != scalar.number,
                        .object = change.object || (!lost && next->object != scalar.object),
                        .lost = lost};
      learnt |= is_new || lost || seen.number != change.number || seen.object != change.object;
      change = seen;
    }
  }
  return learnt;
}

// Values that are only swapped or chosen among each other stay within those that any of them started with.
NodeId Loop::any_value_of(NodeId current) {
  std::set<NodeId> seen;
  std::vector<NodeId> pending{current};
  NodeId any = kNoNode;
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    graph_.spend(4 + carried_.size());
    if (!seen.insert(node).second) continue;
    if (!graph_.varies_since(node, round_)) {
      any = any == kNoNode ? node : graph_.select(graph_.opaque(kBoolean), any, node);
    } else if (graph_[node].op == Op::select) {
      pending.insert(pending.end(), {graph_[node].operands[1], graph_[node].operands[2]});
    } else {
      const auto source = std::ranges::find_if(
          carried_, [&](const Carried& c) { return c.current.object == node || c.current.number == node; });
      if (source == carried_.end()) return current;
      const auto part = source->current.object == node ? &Scalar::object : &Scalar::number;
      pending.insert(pending.end(), {source->start.*part, source->next.*part});
    }
  }
  return any;
}

// A variable without a closed form may hold any value. If its arithmetic can overflow it may hold poison too, unless
// the launch shows by induction that it stays small.
NodeId Loop::unsolved_form(Carried& scalar, uint32_t invariant) {
  const NodeId current = scalar.current.number;
  if (const NodeId chosen = any_value_of(current); chosen != current) return chosen;
  scalar.is_unsolved = true;
  const IntType type = graph_[current].type;
  if (type.bits >= 32 && graph_.may_be_poison(scalar.next.number)) {
    scalar.confined = graph_.opaque(far_from_overflow(type));
    const NodeId holds = graph_.leaf(Op::invariant, kBoolean, invariant);
    return graph_.select(holds, scalar.confined, graph_.poison(type));
  }
  if (!graph_.may_be_poison(scalar.start.number)) return current;
  return graph_.select(graph_.opaque(kBoolean), scalar.start.number, current);
}

std::array<NodeId, 2> Loop::violations_of(const Carried& scalar, const State& back_edge) {
  // The range is symmetric, so that negation stays inside it.
  Interval small = graph_.range(scalar.confined);
  small.low = std::max(small.low, -small.high);
  const NodeId starts_outside = graph_.invert(graph_.within(scalar.start.number, small));
  const NodeId held_before = graph_.within(scalar.confined, small);
  const NodeId goes_on = graph_.both(held_before, inside_(back_edge.guard()));
  const NodeId ends_outside = graph_.invert(graph_.within(inside_(scalar.next.number), small));
  return {graph_.both(entered_, starts_outside), graph_.both(goes_on, ends_outside)};
}

void Loop::solve_for(const State& back_edge, Invariants& invariants) {
  for (Carried& scalar : carried_) {
    if (back_edge.live()) scalar.next = *scalar_at(*back_edge.variable(scalar.variable), scalar.start.offset);
  }
  std::vector<std::pair<NodeId, NodeId>> forms;
  RoundCounts counts;
  uint32_t next_invariant = invariants.size();
  for (Carried& scalar : carried_) {
    const Recurrence recurrence{scalar.start.number, scalar.current.number, scalar.next.number};
    if (recurrence.current != recurrence.start) {
      const NodeId form = solve(graph_, recurrence, round_, counts);
      forms.emplace_back(recurrence.current, form == recurrence.current ? unsolved_form(scalar, next_invariant) : form);
      next_invariant += scalar.confined != kNoNode;
    }
    if (scalar.current.object != scalar.start.object)
      forms.emplace_back(scalar.current.object, any_value_of(scalar.current.object));
  }
  for (const auto& [current, form] : forms) inside_.define(current, form);

  const NodeId goes_on =
      back_edge.live() ? inside_(conjunction(graph_, back_edge.path(), outer_steps_ + 1)) : Graph::kFalse;
  const TripCount trips = count_trips(graph_, goes_on, round_);
  const NodeId replay = graph_.varies_since(goes_on, round_ + 1) ? graph_.opaque(kBoolean) : goes_on;
  const NodeId not_left_early = graph_.either(trips.exact, graph_.reached(round_, replay));
  runs_once_ = trips.limit == Graph::kFalse;
  inside_.define(begun_, runs_once_ ? Graph::kTrue : graph_.both(graph_.at_most(round_, trips.limit), not_left_early));
  for (const Carried& scalar : carried_) {
    if (scalar.confined != kNoNode) invariants.push_back(violations_of(scalar, back_edge));
  }

  const NodeId some_round = graph_.binary(Op::minimum, graph_.opaque(kUnsignedLong), trips.limit);
  const NodeId last = graph_.select(trips.exact, trips.limit, some_round);
  Substitution in_last_round(graph_, round_);
  in_last_round.define(round_, last);
  after_.define(begun_, Graph::kTrue);
  for (const auto& [current, form] : forms) after_.define(current, in_last_round(form));
}

void Loop::leave(State& state, Value& value) {
  state.substitute(graph_, after_, outer_steps_);
  substitute(value, after_);
  if (state.live()) confine_to_exit(state);
}

// The path forgets why a loop ended. So a variable with no closed form takes that condition along in its value, as with
// a coordinate that is mirrored until it lies inside. The condition does hold, so the other choice can be anything.
void Loop::confine_to_exit(State& state) {
  const NodeId leaves = conjunction(graph_, state.path(), outer_steps_);
  for (const Carried& scalar : carried_) {
    const NodeId current = scalar.current.number;
    const Value* contents = state.variable(scalar.variable);
    if (!scalar.is_unsolved || contents == nullptr || !graph_.varies_since(leaves, current)) continue;
    graph_.spend(contents->size());
    Value confined = *contents;
    for (Scalar& part : confined) {
      if (part.offset == scalar.start.offset && part.kind == Scalar::Kind::integer) {
        part.number = graph_.select(leaves, part.number, Graph::kFalse);
      }
    }
    state.set_variable(scalar.variable, std::move(confined));
  }
}

}  // namespace clvet::compiler
