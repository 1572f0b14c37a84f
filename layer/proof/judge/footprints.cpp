#include "layer/proof/judge/footprints.hpp"

namespace clvet::proof {
namespace {

using Certainty = Footprint::Certainty;

constexpr int kCasesForAFootprint = 8;
constexpr size_t kMostNeighbours = 64;

bool can_point_into(AddressSpace pointer, AddressSpace object) {
  return pointer == object || (pointer == AddressSpace::generic && object != AddressSpace::constant);
}

/// Whether blocks of `width` bytes at every value of the form leave no gap, when each atom takes its whole range.
bool is_dense(const Region& region, const Linear& offset, Wide width) {
  Wide covered = width;
  Region::AtomSet used;
  for (size_t step = 0; step < offset.terms().size(); ++step) {
    const auto next = std::ranges::find_if(
        offset.terms(), [&](Term term) { return !used[term.atom] && magnitude(term.factor) <= covered; });
    if (next == offset.terms().end()) return false;
    used.set(next->atom);
    covered += magnitude(next->factor) * (region.range(next->atom).high - region.range(next->atom).low);
  }
  return true;
}

/// Confines the ids and loop counters of `to` to their ranges in `from`. Gives their atoms, which can then take any
/// combination of values, or nothing if the launch is not such a box.
std::optional<Region::AtomSet> copy_box(Context& from, Context& to, const NDRange& range) {
  Region::AtomSet free;
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const Linear position = to.position(dimension);
    if (to.region().box(position).high >= range.global[dimension]) return std::nullopt;
    for (const Term term : position.terms()) {
      to.region().require_within(Linear::of(term.atom), from.region().range(term.atom));
      free.set(term.atom);
    }
  }
  for (const Context::Round& round : from.rounds()) {
    to.region().require_within(to.value(round.node), from.region().range(round.atom));
    free.set(to.rounds().back().atom);
  }
  return free;
}

bool always_holds(Context& context, std::span<const Node> nodes, NodeId condition) {
  if (const Node& node = nodes[condition]; node.op == Op::both) {
    return always_holds(context, nodes, node.operands[0]) && always_holds(context, nodes, node.operands[1]);
  }
  const Context::Scope scope(context);
  return !context.assume(condition, false) || context.region().provably_empty();
}

}  // namespace

void Footprints::begin(const Inputs& inputs) {
  inputs_ = &inputs;
  tallies_.resize(inputs.arguments.size());
  for (std::array<Tally, 3>& tallies : tallies_) {
    for (Tally& tally : tallies) {
      tally.members.clear();
      tally = {.members = std::move(tally.members)};
    }
  }
}

Interval Footprints::extent_of(uint32_t parameter) const {
  const Argument& argument = inputs_->arguments[parameter];
  return {-Wide{argument.before}, argument.size};
}

bool Footprints::is_better_witness(const SummaryAccess& access, const SummaryAccess* than) const {
  const auto hangs_on_data = [&](const SummaryAccess& a) {
    return plan_.sources[a.guard].data || plan_.sources_of_address(a).data;
  };
  return !than || (hangs_on_data(*than) && !hangs_on_data(access));
}

void Footprints::add_to(Tally& tally, const SummaryAccess& access, Interval offsets, Wide at_most) const {
  const Interval known = tally.offsets;
  if (offsets.low < known.low || (offsets.low == known.low && is_better_witness(access, tally.lowest)))
    tally.lowest = &access;
  if (offsets.high > known.high || (offsets.high == known.high && is_better_witness(access, tally.highest)))
    tally.highest = &access;
  tally.offsets = known.hull(offsets);
  tally.at_most += std::min(at_most, offsets.high - offsets.low);
  tally.dimensions |= plan_.sources_of_address(access).ids;
  tally.copies |= access.only_copies || access.has_gaps;
  tally.members.push_back(&access);
}

void Footprints::add(const SummaryAccess& access, Interval offsets, Wide at_most) {
  offsets = offsets.meet(extent_of(access.object));
  if (offsets.low >= offsets.high) return;
  std::array<Tally, 3>& tallies = tallies_[access.object];
  if (access.reads) {
    add_to(tallies[kReads], access, offsets, at_most);
    const Interval rewritten = offsets.meet(tallies[kWrites].offsets);
    if (rewritten.low >= rewritten.high && !plan_.reads_earlier_rounds(access))
      add_to(tallies[kFirstReads], access, offsets, at_most);
  }
  if (access.writes) add_to(tallies[kWrites], access, offsets, at_most);
}

void Footprints::add_anywhere(AddressSpace space, bool reads, bool writes) {
  for (uint32_t index = 0; index < tallies_.size(); ++index) {
    const Parameter& parameter = plan_.kernel.parameters[index];
    const bool is_image = parameter.kind == ParameterKind::image;
    const bool reachable = is_image
                               ? space == AddressSpace::global
                               : parameter.kind == ParameterKind::pointer && can_point_into(space, parameter.space);
    const auto widen = [&](Tally& tally) {
      tally.anywhere = true;
      tally.offsets = extent_of(index);
      tally.at_most = tally.offsets.high - tally.offsets.low;
    };
    if (reachable && reads && !(is_image && parameter.access == ImageAccess::write_only))
      widen(tallies_[index][kReads]);
    if (reachable && writes && !(is_image && parameter.access == ImageAccess::read_only))
      widen(tallies_[index][kWrites]);
  }
}

void Footprints::confirm(const SummaryAccess& access) {
  for (Tally& tally : tallies_[access.object]) {
    if (!tally.members.empty() && tally.members.back() == &access) tally.confirmed = &access;
  }
}

std::vector<ArgumentUse> Footprints::finish() {
  std::vector<ArgumentUse> uses(tallies_.size());
  for (uint32_t index = 0; index < uses.size(); ++index) {
    const auto& [reads, writes, first_reads] = tallies_[index];
    ArgumentUse& use = uses[index];
    use.read = conclude(index, reads);
    use.written = writes == reads ? use.read : conclude(index, writes);
    use.read_first = first_reads == reads ? use.read : conclude(index, first_reads);
    use.first_reads_copy = first_reads.copies;
    const auto is_atomic = [&](const Tally& tally) {
      return !tally.anywhere && std::ranges::all_of(tally.members, [&](const SummaryAccess* access) {
        return plan_.program.sites[access->site].atomic;
      });
    };
    use.only_atomic = (reads.lowest || writes.lowest) && is_atomic(reads) && is_atomic(writes);
  }
  return uses;
}

Footprint Footprints::conclude(uint32_t parameter, const Tally& tally) {
  const Interval offsets = tally.offsets;
  if (offsets.low >= offsets.high) return {};
  const Wide before = inputs_->arguments[parameter].before;
  Footprint footprint{
      .bytes = {static_cast<uint64_t>(offsets.low + before), static_cast<uint64_t>(offsets.high + before)},
      .at_most = static_cast<uint64_t>(std::min(tally.at_most, offsets.high - offsets.low)),
      .dimensions = plan_.counts_dimensions ? uint8_t{0} : tally.dimensions,
      .numeric_site = numeric_site_of(tally)};
  if (tally.confirmed) {
    footprint.certainty = Certainty::some;
    footprint.site = tally.confirmed->site;
  } else if (tally.lowest) {
    footprint.site = tally.lowest->site;
    const bool shared = plan_.kernel.parameters[parameter].space != AddressSpace::local;
    if (shared && tally.lowest->offset != kNoNode) footprint.certainty = certainty_of(tally, offsets);
  }
  return footprint;
}

uint32_t Footprints::numeric_site_of(const Tally& tally) const {
  const auto numeric = std::ranges::find_if(tally.members, [](const SummaryAccess* access) { return access->numeric; });
  if (numeric == tally.members.end() || tally.anywhere) return kNoSite;
  const TypeInfo& type = plan_.program.sites[(*numeric)->site].type;
  const auto agrees = [&](const SummaryAccess* access) {
    const TypeInfo& other = plan_.program.sites[access->site].type;
    return other.number == type.number && other.lane_size == type.lane_size;
  };
  return std::ranges::all_of(tally.members, agrees) ? (*numeric)->site : kNoSite;
}

Certainty Footprints::certainty_of(const Tally& tally, Interval offsets) {
  const SummaryAccess& lowest = *tally.lowest;
  if (tally.at_most >= offsets.high - offsets.low && covers(tally, offsets)) return Certainty::all;

  const auto attains = [&](const SummaryAccess& access, const Goal& goal, Wide wanted) {
    if (plan_.sources_of_address(access).data || !walker_.enter(access.guard)) return false;
    return search_.probe(walker_.context(), goal) && search_.witness().value(goal.node) == wanted;
  };
  if (attains(lowest, {Goal::Kind::below, lowest.guard, lowest.offset, offsets.low + 1}, offsets.low)) {
    const SummaryAccess& highest = *tally.highest;
    const Goal at_end{Goal::Kind::above, highest.guard, highest.end, offsets.high - 1};
    return !highest.has_gaps && attains(highest, at_end, offsets.high) ? Certainty::ends : Certainty::some;
  }

  // An access whose place hangs on data is taken to stay inside its object; if it does not, that is the finding.
  if (search_.run({Goal::Kind::reachable, lowest.guard}, kCasesForAFootprint) != Outcome::found)
    return Certainty::possible;
  const std::optional<Wide> offset = search_.witness().value(lowest.offset);
  return !offset || (offsets.low <= *offset && *offset < offsets.high) ? Certainty::some : Certainty::possible;
}

// The ids and loop counters range over a box whose image has no gap, and the guard holds wherever that is wanted.
bool Footprints::covers(const Tally& tally, Interval offsets) {
  const SummaryAccess& access = *tally.lowest;
  if (plan_.sources_of_address(access).data || !walker_.enter(access.guard)) return false;
  walker_.context().value(access.offset);

  Context& context = search_.spare_context();
  context.begin(*inputs_, plan_.grouped);
  const std::optional<Region::AtomSet> free = copy_box(walker_.context(), context, inputs_->range);
  const Linear offset = context.value(access.offset);
  if (!free || !offset.valid() || context.region().empty()) return false;
  if (!std::ranges::all_of(offset.terms(), [&](Term term) { return (*free)[term.atom]; })) return false;

  const Wide width = joint_width(context, tally, offset);
  const Interval starts = context.region().box(offset);
  if (width <= 0 || starts.low > offsets.low || starts.high + width < offsets.high) return false;
  if (!is_dense(context.region(), offset, width)) return false;
  context.region().require_within(offset, {offsets.low - width + 1, offsets.high - 1});
  return always_holds(context, plan_.nodes, access.guard);
}

// Accesses side by side under one guard, such as those to the members of a struct, count as one.
Wide Footprints::joint_width(Context& context, const Tally& tally, const Linear& offset) const {
  const SummaryAccess& first = *tally.lowest;
  std::array<Interval, kMostNeighbours> pieces;
  size_t count = 0;
  for (const SummaryAccess* other : tally.members) {
    if (other->guard != first.guard || other->has_gaps) continue;
    const Linear begin = context.value(other->offset) - offset;
    const Linear end = context.value(other->end) - offset;
    if (begin.is_constant() && end.is_constant()) pieces[count++] = {begin.constant(), end.constant()};
    if (count == pieces.size()) break;
  }
  std::ranges::sort(std::span(pieces).first(count), {}, &Interval::low);
  Wide width = 0;
  for (const Interval& piece : std::span(pieces).first(count)) {
    if (piece.low <= width) width = std::max(width, piece.high);
  }
  return width;
}

}  // namespace clvet::proof
