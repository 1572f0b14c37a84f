#include "prover/search/search.hpp"

namespace clvet::proof {
namespace {

constexpr Wide kMaxItemsCounted = 4096;

/// Cuts the region down to where the goal is met. Returns the form that the goal is about.
Linear impose(Context& context, const Goal& goal) {
  using Kind = Goal::Kind;
  if (goal.kind == Kind::reachable) return 0;
  const Linear subject = goal.kind >= Kind::result_above ? context.result(goal.node) : context.value(goal.node);
  if (goal.kind == Kind::off_grid) {
    context.region().require(Linear(1) - context.modulo(subject + goal.bound, goal.grid));
  } else if (goal.kind == Kind::above || goal.kind == Kind::result_above) {
    context.region().require(Linear(goal.bound + 1) - subject);
  } else {
    context.region().require(subject - (goal.bound - 1));
  }
  return subject;
}

/// Fixes an atom at the least value that is not refuted.
Wide pin_lowest(Region& region, Atom atom) {
  Interval range = region.range(atom);
  if (range.single()) return range.low;
  const Linear form = Linear::of(atom);
  const Region::Mark before = region.mark();
  region.require(form - range.low);
  if (!region.empty()) return range.low;
  region.undo(before);
  for (++range.low; range.low < range.high;) {
    const Wide middle = range.low + (range.high - range.low) / 2;
    if (region.proves_nonpositive(Linear(middle + 1) - form)) {
      range.low = middle + 1;
    } else {
      range.high = middle;
    }
  }
  region.require_within(form, range);
  return range.low;
}

bool touches(const Linear& form, const Region::AtomSet& atoms) {
  return std::ranges::any_of(form.terms(), [&](Term term) { return atoms[term.atom]; });
}

}  // namespace

void Search::take_new_nodes() {
  context_.extend(table_.nodes);
  concrete_.extend(table_.nodes);
}

void Search::begin(const Inputs& inputs) {
  inputs_ = &inputs;
  concrete_.begin(inputs);
  reserved_steps_ = budget_.left() / 4;
  has_split_ = ran_short_ = false;
}

Outcome Search::run(const Goal& goal, int cases) {
  cases_ = cases;
  context_.begin(*inputs_, table_.grouped);
  return explore(goal);
}

bool Search::probe(Context& context, const Goal& goal) {
  const Context::Scope scope(context);
  impose(context, goal);
  return !context.region().empty() && try_lowest(context, goal) == true;
}

bool Search::may_split() {
  if (cases_ <= 0) return false;
  ran_short_ |= budget_.left() < reserved_steps_;
  return !ran_short_;
}

Outcome Search::explore(const Goal& goal) {
  --cases_;
  context_.reconsider();
  if (goal.guard != kNoNode && !context_.assume(goal.guard)) return Outcome::impossible;
  const Linear subject = impose(context_, goal);
  Region& region = context_.region();
  if (region.proves_empty()) return Outcome::impossible;

  const std::optional<bool> met = try_lowest(context_, goal);
  if (met == true) return Outcome::found;
  if (!may_split()) return Outcome::unknown;
  // Where the answer depends on data, telling work-items apart will not settle it.
  const Linear split = choose_split(goal, subject, met.has_value());
  if (!split.valid()) return Outcome::unknown;

  has_split_ = true;
  Outcome outcome = Outcome::impossible;
  for (const Linear& side : {split, Linear(1) - split}) {
    if (!may_split()) return Outcome::unknown;
    const Context::Scope scope(context_);
    region.require(side);
    const Outcome part = explore(goal);
    if (part == Outcome::found || (part == Outcome::unknown && !met)) return part;
    if (part == Outcome::unknown) outcome = part;
  }
  return outcome;
}

// Gives nothing when the work-item that was tried cannot be evaluated.
std::optional<bool> Search::try_lowest(Context& context, const Goal& goal) {
  Region& region = context.region();
  const Region::Mark before = region.mark();
  for (int dimension = 2; dimension >= 0; --dimension) {
    const Context::Axis& axis = context.axis(dimension);
    Wide position = 0;
    if (axis.grouped && region.range(axis.group_size).single()) {
      position = pin_lowest(region, axis.group) * region.range(axis.group_size).low;
      position += pin_lowest(region, axis.local);
    } else {
      position = pin_lowest(region, axis.position);
    }
    point_.position[dimension] = std::min<Wide>(position, inputs_->range.global[dimension] - 1);
  }
  point_.rounds.clear();
  for (const Context::Round& round : context.rounds()) {
    point_.rounds.emplace_back(round.node, pin_lowest(region, round.atom));
  }
  region.undo(before);
  concrete_.move_to(point_);
  return meets(goal);
}

std::optional<bool> Search::meets(const Goal& goal) {
  using Kind = Goal::Kind;
  std::optional<bool> met = true;
  if (goal.kind >= Kind::result_above) {
    concrete_.value(goal.user);
    met = concrete_.overflowed(goal.node);
  } else if (goal.kind != Kind::reachable) {
    const std::optional<Wide> value = concrete_.value(goal.node);
    if (!value) return std::nullopt;
    if (goal.kind == Kind::off_grid) met = (*value + goal.bound) % goal.grid != 0;
    if (goal.kind == Kind::above) met = *value > goal.bound;
    if (goal.kind == Kind::below) met = *value < goal.bound;
  }
  const std::optional<Wide> guard = goal.guard == kNoNode ? 1 : concrete_.value(goal.guard);
  if (!guard) return std::nullopt;
  return *guard != 0 && *met;
}

Linear Search::choose_split(const Goal& goal, const Linear& subject, bool may_bisect) {
  Region& region = context_.region();
  for (uint32_t dimension = 0; dimension < 3 && context_.open_local_size(); ++dimension) {
    const Context::Axis& axis = context_.axis(dimension);
    if (axis.grouped && !region.range(axis.group_size).single()) return context_.bisection(Linear::of(axis.group_size));
  }

  const auto is_open = [&](const Linear& form) {
    return !region.bounds_show_nonpositive(form) && !region.bounds_show_nonpositive(Linear(1) - form);
  };
  for (const Context::Split& split : context_.splits()) {
    if (table_.feeds(split.node, goal.node, budget_) && is_open(split.form)) return split.form;
  }
  const Region::AtomSet related = region.related(subject);
  for (const Context::Split& split : context_.splits()) {
    if (touches(split.form, related) && is_open(split.form)) return split.form;
  }
  for (const Context::Split& split : context_.splits()) {
    if ((may_bisect || !table_.sources[split.node].data) && is_open(split.form)) return split.form;
  }
  if (!may_bisect) return Linear::invalid();
  const Linear half = bisect_variable(related);
  return half.valid() ? half : bisect_variable(Region::AtomSet().set());
}

// Halves the id or loop counter that has the fewest values left.
Linear Search::bisect_variable(const Region::AtomSet& related) {
  std::optional<Atom> best;
  Wide fewest = kWideLimit;
  const auto consider = [&](Atom atom) {
    const Interval range = context_.region().range(atom);
    if (!related[atom] || range.single() || range.high - range.low >= fewest) return;
    fewest = range.high - range.low;
    best = atom;
  };
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const Linear position = context_.position(dimension);
    for (const Term term : position.terms()) consider(term.atom);
  }
  for (const Context::Round& round : context_.rounds()) consider(round.atom);
  return best ? context_.bisection(Linear::of(*best)) : Linear::invalid();
}

std::optional<uint64_t> Search::count(std::span<const Goal> goals) {
  std::array<Interval, 3> box;
  box.fill({kWideLimit, -kWideLimit});
  for (const Goal& goal : goals) {
    if (table_.sources[goal.guard].rounds || (goal.node != kNoNode && table_.sources[goal.node].rounds))
      return std::nullopt;
    context_.begin(*inputs_, table_.grouped);
    context_.assume(goal.guard);
    impose(context_, goal);
    for (uint32_t dimension = 0; dimension < 3 && !context_.region().empty(); ++dimension) {
      box[dimension] = box[dimension].hull(context_.region().bounds(context_.position(dimension)));
    }
  }
  Wide items = 1;
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    box[dimension] = box[dimension].meet({0, inputs_->range.global[dimension] - 1});
    items *= box[dimension].high - box[dimension].low + 1;
    if (items <= 0 || items > kMaxItemsCounted) return std::nullopt;
  }

  uint64_t matching = 0;
  Point point;
  // A count only adorns a finding, so it gets little of the budget.
  const int64_t floor = std::max(reserved_steps_, budget_.left() - budget_.left() / 4);
  for (uint64_t item = 0; item < items; ++item) {
    if (budget_.left() < floor) return std::nullopt;
    uint64_t rest = item;
    for (uint32_t dimension = 0; dimension < 3; ++dimension) {
      const auto extent = static_cast<uint64_t>(box[dimension].high - box[dimension].low + 1);
      point.position[dimension] = box[dimension].low + rest % extent;
      rest /= extent;
    }
    concrete_.move_to(point);
    if (std::ranges::any_of(goals, [&](const Goal& goal) { return !meets(goal).has_value(); })) return std::nullopt;
    matching += std::ranges::any_of(goals, [&](const Goal& goal) { return *meets(goal); });
  }
  return matching;
}

}  // namespace clvet::proof
