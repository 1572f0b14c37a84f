#include "compiler/algebra/state.hpp"

namespace clvet::compiler {
namespace {

// In a larger value, a scalar that only one branch knows is forgotten.
constexpr size_t kSmallValue = 16;

template <class Scalars>
auto first_from(Scalars& value, uint64_t offset) {
  return std::ranges::lower_bound(value, offset, {}, &Scalar::offset);
}

Scalar unknown_like(Graph& graph, Scalar scalar) {
  const bool is_pointer = scalar.kind == Scalar::Kind::pointer;
  scalar.number = graph.opaque(is_pointer ? kLong : scalar.type);
  if (is_pointer) scalar.object = graph.opaque(kLong);
  return scalar;
}

Scalar select_scalar(Graph& graph, NodeId condition, Scalar if_true, const Scalar& if_false) {
  if_true.number = graph.select(condition, if_true.number, if_false.number);
  if (if_true.object != kNoNode) if_true.object = graph.select(condition, if_true.object, if_false.object);
  return if_true;
}

}  // namespace

const Scalar* scalar_at(const Value& value, uint64_t offset) {
  const auto found = first_from(value, offset);
  return found != value.end() && found->offset == offset ? &*found : nullptr;
}

Value extract(const Value& value, uint64_t offset, uint64_t size) {
  Value part;
  for (auto it = first_from(value, offset); it != value.end() && it->offset + it->size - offset <= size; ++it) {
    part.push_back(*it);
    part.back().offset -= offset;
  }
  return part;
}

void overwrite(Value& value, uint64_t offset, uint64_t size, const Value& part) {
  auto first = first_from(value, offset);
  if (first != value.begin() && std::prev(first)->offset + std::prev(first)->size > offset) --first;
  auto place = value.erase(first, first_from(value, offset + size));
  place = value.insert(place, part.begin(), part.end());
  for (size_t i = 0; i < part.size(); ++i) place[i].offset += offset;
}

Value select_value(Graph& graph, NodeId condition, const Value& if_true, const Value& if_false) {
  graph.spend(if_true.size() + if_false.size());
  const bool small = if_true.size() + if_false.size() <= kSmallValue;
  const auto worth_keeping = [&](const Scalar& scalar) { return small && scalar.kind <= Scalar::Kind::pointer; };
  Value result;
  for (const Scalar& scalar : if_true) {
    const Scalar* other = scalar_at(if_false, scalar.offset);
    if (other && other->same_shape(scalar)) {
      result.push_back(select_scalar(graph, condition, scalar, *other));
    } else if (worth_keeping(scalar)) {
      result.push_back(select_scalar(graph, condition, scalar, unknown_like(graph, scalar)));
    }
  }
  if (!if_true.empty()) return result;
  for (const Scalar& scalar : if_false) {
    if (worth_keeping(scalar)) result.push_back(select_scalar(graph, condition, unknown_like(graph, scalar), scalar));
  }
  return result;
}

void substitute(Value& value, Substitution& substitution) {
  for (Scalar& scalar : value) {
    scalar.number = substitution(scalar.number);
    scalar.object = substitution(scalar.object);
  }
}

NodeId conjunction(Graph& graph, const State::Path& path, size_t from) {
  NodeId all = Graph::kTrue;
  for (size_t i = from; i < path.size(); ++i) all = graph.both(all, path[i].condition);
  return all;
}

State State::dead() {
  State state;
  state.live_ = false;
  return state;
}

void State::assume(Graph& graph, NodeId condition) {
  if (!live_ || condition == Graph::kTrue) return;
  if (condition == Graph::kFalse) {
    *this = dead();
    return;
  }
  path_.push_back({condition, graph.both(guard(), condition)});
}

void State::set_variable(uint32_t number, Value value) {
  if (number >= variables_.size()) variables_.resize(number + 1);
  variables_[number] = std::make_shared<const Value>(std::move(value));
}

void State::end_variable(uint32_t number) {
  if (number < variables_.size()) variables_[number].reset();
}

NodeId State::join_paths(Graph& graph, const Path& other) {
  const size_t common = std::ranges::mismatch(path_, other, {}, &Step::condition, &Step::condition).in1 - path_.begin();
  NodeId mine = conjunction(graph, path_, common);
  NodeId theirs = conjunction(graph, other, common);
  NodeId chooser = mine;
  if (common < path_.size() && common < other.size() &&
      graph.are_opposite(path_[common].condition, other[common].condition)) {
    chooser = path_[common].condition;
    if (common + 1 == path_.size()) theirs = conjunction(graph, other, common + 1);
    if (common + 1 == other.size() && theirs != Graph::kTrue) mine = conjunction(graph, path_, common + 1);
  }
  path_.resize(common);
  assume(graph, graph.either(mine, theirs));
  return chooser;
}

NodeId State::join(Graph& graph, const State& other) {
  if (!other.live_) return Graph::kTrue;
  if (!live_) {
    *this = other;
    return Graph::kFalse;
  }
  graph.spend(weight());
  const NodeId chooser = join_paths(graph, other.path_);
  for (uint32_t number = 0; number < variables_.size(); ++number) {
    const Value* mine = variable(number);
    const Value* theirs = other.variable(number);
    if (mine == theirs) continue;
    if (mine && theirs) {
      set_variable(number, select_value(graph, chooser, *mine, *theirs));
    } else {
      end_variable(number);
    }
  }
  return chooser;
}

void State::substitute(Graph& graph, Substitution& substitution, size_t kept_steps) {
  if (!live_) return;
  graph.spend(weight());
  const Path steps(path_.begin() + static_cast<ptrdiff_t>(kept_steps), path_.end());
  path_.resize(kept_steps);
  for (const Step& step : steps) assume(graph, substitution(step.condition));
  const auto changes = [&](const Scalar& scalar) {
    return substitution(scalar.number) != scalar.number || substitution(scalar.object) != scalar.object;
  };
  for (uint32_t number = 0; number < variables_.size(); ++number) {
    if (!variable(number) || std::ranges::none_of(*variable(number), changes)) continue;
    Value value = *variable(number);
    compiler::substitute(value, substitution);
    set_variable(number, std::move(value));
  }
}

}  // namespace clvet::compiler
