#include "prover/linear/context.hpp"

namespace clvet::proof {

Context::Context(std::span<const Node> nodes, StepBudget& budget)
    : nodes_(nodes), budget_(budget), region_(budget), memos_(nodes.size()), start_(mark()) {}

void Context::extend(std::span<const Node> nodes) {
  nodes_ = nodes;
  memos_.resize(nodes.size());
}

void Context::begin(const Inputs& inputs, unsigned grouped) {
  undo(start_);
  inputs_ = &inputs;
  last_epoch_ = 0;
  suspects_.clear();
  place_work_items(grouped);
  reconsider();
}

void Context::reconsider() {
  epoch_ = ++last_epoch_;
  first_split_ = splits_.size();
  open_local_size_ = false;
  for (uint32_t dimension = 0; dimension < 3; ++dimension) settle_group_size(dimension);
}

Context::Mark Context::mark() const {
  return {region_.mark(),    forms_.size(),    memo_changes_.size(), splits_.size(), first_split_,
          divisions_.size(), products_.size(), rounds_.size(),       epoch_,         open_local_size_};
}

void Context::undo(const Mark& mark) {
  region_.undo(mark.region);
  for (; memo_changes_.size() > mark.memo_changes; memo_changes_.pop_back()) {
    memos_[memo_changes_.back().node] = memo_changes_.back().memo;
  }
  forms_.resize(mark.forms);
  splits_.resize(mark.splits);
  divisions_.resize(mark.divisions);
  products_.resize(mark.products);
  rounds_.resize(mark.rounds);
  first_split_ = mark.first_split;
  epoch_ = mark.epoch;
  open_local_size_ = mark.open_local_size;
}

Context::Memo& Context::writable_memo(NodeId node) {
  budget_.spend(6);
  Memo& memo = memos_[node];
  memo_changes_.push_back({node, memo});
  if (memo.epoch != epoch_) memo = {epoch_, kAbsent, kAbsent, memo.atom, memo.fitted_atom};
  return memo;
}

uint32_t Context::store(const Linear& form) {
  forms_.push_back(form);
  return static_cast<uint32_t>(forms_.size() - 1);
}

Linear Context::value(NodeId node) {
  if (nodes_[node].op == Op::constant) return constant_of(nodes_[node]);
  if (memos_[node].epoch == epoch_ && memos_[node].value != kAbsent) return forms_[memos_[node].value];
  const Linear raw = result(node);
  const Linear form = memos_[node].is_poison ? raw : fitted(node, raw);
  writable_memo(node).value = store(form);
  return form;
}

Linear Context::result(NodeId node) {
  if (memos_[node].epoch == epoch_ && memos_[node].result != kAbsent) return forms_[memos_[node].result];
  const Linear form = evaluate(node);
  const Node& n = nodes_[node];
  const bool is_poison = !form.valid() && (n.op == Op::opaque ? overflow_poisons(n) : has_poisoned_operand(n));
  Memo& memo = writable_memo(node);
  memo.result = store(form);
  memo.is_poison = is_poison;
  return form;
}

// A test of poison has some outcome, so poison stops at conditions.
bool Context::has_poisoned_operand(const Node& node) const {
  const auto is_poison = [&](NodeId operand) {
    return operand != kNoNode && memos_[operand].epoch == epoch_ && memos_[operand].is_poison;
  };
  return node.op < Op::less && std::ranges::any_of(node.operands, is_poison);
}

// Gives a form congruent to the node modulo 2^bits. Unsigned arithmetic may leave its range on the way and come back.
Linear Context::residue(NodeId node, unsigned bits) {
  const Node& n = nodes_[node];
  const bool modular = n.op >= Op::convert && n.op <= Op::multiply && n.overflow == Overflow::wraps;
  Linear form = bits != 0 && modular && n.type.bits >= bits ? result(node) : value(node);
  if (bits == 0) return form;
  if (!form.valid()) return value(node);
  if (form.is_constant()) return wrap(form.constant(), {static_cast<uint8_t>(bits), true});
  return form;
}

Linear Context::fitted(NodeId node, const Linear& result) {
  const Node& n = nodes_[node];
  const Interval exact = exact_range(n);
  const Interval box = region_.box(result);
  if (!results_.empty()) results_[node] = results_[node].hull(box);
  if (exact.contains(box)) return result;
  if (result.valid() && region_.proves_nonpositive(result - exact.high) &&
      region_.proves_nonpositive(Linear(exact.low) - result)) {
    return result;
  }
  budget_.spend(suspects_.size() / 8);
  const bool is_reported = n.overflow != Overflow::wraps && n.overflow != Overflow::poisons;
  if (is_reported && std::ranges::find(suspects_, node) == suspects_.end()) suspects_.push_back(node);
  return unfitted(node, result);
}

Linear Context::unfitted(NodeId node, const Linear& result) {
  const Node& n = nodes_[node];
  const Interval exact = exact_range(n);
  const Interval bounds = region_.bounds(result);
  if (!result.valid() || !wraps_around(n) || overflow_poisons(n)) {
    if (bounds.low <= exact.high && bounds.high > exact.high) suggest(node, result - exact.high);
    if (bounds.low < exact.low && bounds.high >= exact.low) suggest(node, result - (exact.low - 1));
    if (!overflow_poisons(n)) return atom_for(node, possible_range(n), &Memo::fitted_atom);
    writable_memo(node).is_poison = true;
    return Linear::invalid();
  }

  const Wide period = Wide{1} << n.type.bits;
  const Interval laps{(bounds.low - exact.low) >> n.type.bits, (bounds.high - exact.low) >> n.type.bits};
  if (const Linear shifted = result - laps.low * period; laps.single() && shifted.valid()) return shifted;
  // Splitting next to the period that needs no wrapping settles the usual case first.
  const Wide cut = std::clamp<Wide>(laps.low < 0 ? 0 : 1, laps.low + 1, std::max(laps.low + 1, laps.high));
  suggest(node, result - (exact.low + cut * period - 1));

  // Wrapping keeps the low bits, which is what alignment rests on.
  const int64_t stride = result.stride();
  const Wide step = std::clamp<Wide>(stride & -stride, 1, period / 2);
  const Wide phase = floor_modulo(result.constant(), step);
  const Linear wrapped = atom_for(node, exact, &Memo::fitted_atom);
  if (step > 1 && wrapped.valid()) region_.require_within(modulo(wrapped, step), {phase, phase});
  if (laps.low >= 0) region_.require(wrapped - result);
  if (laps.high <= 0) region_.require(result - wrapped);
  return wrapped;
}

Linear Context::evaluate(NodeId node) {
  const Node& n = nodes_[node];
  if (n.op < Op::convert) return leaf(node);
  if (n.op == Op::select) return choose(node);
  if (n.op >= Op::less) {
    const std::optional<bool> known = truth(node);
    return known ? Linear(*known) : atom_for(node, {0, 1});
  }

  const bool modular = n.op <= Op::multiply && n.overflow == Overflow::wraps;
  const unsigned bits = modular ? n.type.bits : 0;
  const Linear a = residue(n.operands[0], bits);
  if (n.op == Op::convert) return a;
  const Linear b = residue(n.operands[1], bits);
  if (a.is_constant() && b.is_constant()) {
    const std::optional<Wide> folded = compute(n.op, a.constant(), b.constant());
    if (!folded) return Linear::invalid();
    return modular && bits != 0 ? wrap(*folded, n.type) : *folded;
  }
  if (!a.valid() || !b.valid()) return Linear::invalid();
  switch (n.op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return multiply(node, a, b);
    case Op::divide:
    case Op::remainder:
      return divide(node, a, b);
    case Op::shift_left:
    case Op::shift_right:
      return shift(node, a, b);
    case Op::minimum:
      return extreme(node, a, b, 1);
    case Op::maximum:
      return extreme(node, a, b, -1);
    default:
      return bitwise(node, a, b);
  }
}

Linear Context::leaf(NodeId node) {
  const Node& n = nodes_[node];
  if (const std::optional<Wide> known = inputs_->value_of(n)) return *known;
  if (n.op >= Op::global_id) return work_item_function(node);
  if (overflow_poisons(n)) return Linear::invalid();
  const bool is_new = memos_[node].atom == kAbsent;
  const Linear form = atom_for(node, range_of(n.type));
  if (n.op == Op::iteration && is_new && form.valid()) rounds_.push_back({node, static_cast<Atom>(memos_[node].atom)});
  return form;
}

Linear Context::form_of(Atom atom) const {
  const Interval& range = region_.range(atom);
  return range.single() ? Linear(range.low) : Linear::of(atom);
}

// A node keeps its atom when it is reconsidered, so that what was assumed about it stays in force.
Linear Context::atom_for(NodeId node, Interval range, uint32_t Memo::* slot) {
  if (!range_of(kUnbounded).contains(range)) return Linear::invalid();
  if (const uint32_t atom = memos_[node].*slot; atom != kAbsent) {
    region_.require_within(Linear::of(atom), range);
    return form_of(atom);
  }
  if (region_.full()) return Linear::invalid();
  const Atom atom = region_.add_atom(range);
  writable_memo(node).*slot = atom;
  return form_of(atom);
}

void Context::suggest(NodeId node, const Linear& form) {
  if (form.valid() && !form.is_constant()) splits_.push_back({node, form});
}

Linear Context::bisection(const Linear& form) const {
  const Interval range = region_.bounds(form);
  if (range.low >= range.high) return Linear::invalid();
  return form - (range.low + (range.high - range.low) / 2);
}

}  // namespace clvet::proof
