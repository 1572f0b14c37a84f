#include "prover/judge/footprints.hpp"

#include <ranges>

namespace clvet::proof {
namespace {

using Certainty = Footprint::Certainty;

constexpr int kCasesForAFootprint = 8;
constexpr size_t kAccessesTriedForACore = 3;

bool can_point_into(AddressSpace pointer, AddressSpace object) {
  return pointer == object || (pointer == AddressSpace::generic && object != AddressSpace::constant);
}

}  // namespace

void Footprints::begin(const Inputs& inputs) {
  inputs_ = &inputs;
  coverage_.begin(inputs);
  covered_ = nullptr;
  groups_.resize(inputs.arguments.size());
  for (std::array<AccessGroup, 3>& tallies : groups_) {
    for (AccessGroup& group : tallies) {
      group.members.clear();
      group = {.members = std::move(group.members)};
    }
  }
}

bool Footprints::is_better_witness(const SummaryAccess& access, const SummaryAccess* than) const {
  const auto hangs_on_data = [&](const SummaryAccess& a) {
    return plan_.sources[a.guard].data || plan_.sources_of_address(a).data;
  };
  return !than || (hangs_on_data(*than) && !hangs_on_data(access));
}

void Footprints::add_to(AccessGroup& group, const SummaryAccess& access, Interval offsets, Wide at_most) const {
  const Interval known = group.offsets;
  if (offsets.low < known.low || (offsets.low == known.low && is_better_witness(access, group.lowest)))
    group.lowest = &access;
  if (offsets.high > known.high || (offsets.high == known.high && is_better_witness(access, group.highest)))
    group.highest = &access;
  group.offsets = known.hull(offsets);
  group.at_most += std::min(at_most, offsets.high - offsets.low);
  group.dimensions |= plan_.sources_of_address(access).ids;
  group.copies |= access.only_copies || access.is_sparse;
  group.members.push_back(&access);
}

void Footprints::add(const SummaryAccess& access, Interval offsets, Wide at_most) {
  if (!inputs_->fits(access.object, offsets)) offsets = offsets.meet(inputs_->extent_of(access.object));
  if (offsets.low >= offsets.high) return;
  std::array<AccessGroup, 3>& tallies = groups_[access.object];
  if (access.reads) {
    add_to(tallies[kReads], access, offsets, at_most);
    const Interval rewritten = offsets.meet(tallies[kWrites].offsets);
    if (rewritten.low >= rewritten.high && !plan_.reads_earlier_rounds(access))
      add_to(tallies[kFirstReads], access, offsets, at_most);
  }
  if (access.writes) add_to(tallies[kWrites], access, offsets, at_most);
}

void Footprints::add_anywhere(AddressSpace space, bool reads, bool writes) {
  for (uint32_t index = 0; index < groups_.size(); ++index) {
    const Parameter& parameter = plan_.kernel.parameters[index];
    const bool is_image = parameter.kind == ParameterKind::image;
    const bool reachable = is_image
                               ? space == AddressSpace::global
                               : parameter.kind == ParameterKind::pointer && can_point_into(space, parameter.space);
    if (!reachable) continue;
    if (reads && !(is_image && parameter.access == ImageAccess::write_only)) widen(index, kReads);
    if (writes && !(is_image && parameter.access == ImageAccess::read_only)) widen(index, kWrites);
  }
}

void Footprints::add_unexamined(const SummaryAccess& access) {
  if (access.target == SummaryAccess::Target::unknown) {
    add_anywhere(static_cast<AddressSpace>(access.object), access.reads, access.writes);
  } else if (access.target != SummaryAccess::Target::variable) {
    if (access.reads) widen(access.object, kReads);
    if (access.writes) widen(access.object, kWrites);
  }
}

void Footprints::widen(uint32_t parameter, Kind kind) {
  AccessGroup& group = groups_[parameter][kind];
  group.anywhere = true;
  group.offsets = inputs_->extent_of(parameter);
  group.at_most = group.offsets.high - group.offsets.low;
}

void Footprints::confirm(const SummaryAccess& access) {
  for (AccessGroup& group : groups_[access.object]) {
    if (!group.members.empty() && group.members.back() == &access) group.confirmed = &access;
  }
}

std::vector<ArgumentUse> Footprints::finish() {
  std::vector<ArgumentUse> uses(groups_.size());
  for (uint32_t index = 0; index < uses.size(); ++index) {
    const auto& [reads, writes, first_reads] = groups_[index];
    ArgumentUse& use = uses[index];
    use.read = conclude(index, reads);
    use.written = writes == reads ? use.read : conclude(index, writes);
    use.read_first = first_reads == reads ? use.read : conclude(index, first_reads);
    use.first_reads_copy = first_reads.copies;
    const auto is_atomic = [&](const AccessGroup& group) {
      return !group.anywhere && std::ranges::all_of(group.members, [&](const SummaryAccess* access) {
        return plan_.program.sites[access->site].atomic;
      });
    };
    use.only_atomic = (reads.lowest || writes.lowest) && is_atomic(reads) && is_atomic(writes);
  }
  return uses;
}

Footprint Footprints::conclude(uint32_t parameter, const AccessGroup& group) {
  const Interval offsets = group.offsets;
  if (offsets.low >= offsets.high) return {};
  const Wide before = inputs_->arguments[parameter].before;
  Footprint footprint{
      .bytes = {static_cast<uint64_t>(offsets.low + before), static_cast<uint64_t>(offsets.high + before)},
      .at_most = static_cast<uint64_t>(std::min(group.at_most, offsets.high - offsets.low)),
      .dimensions = plan_.counts_dimensions ? uint8_t{0} : group.dimensions,
      .numeric_site = numeric_site_of(group)};
  if (group.lowest) footprint.site = (group.confirmed ? group.confirmed : group.lowest)->site;
  if (group.confirmed) footprint.certainty = Certainty::some;
  StepBudget& budget = guards_.context().budget();
  if (!group.lowest || budget.exhausted()) return footprint;
  try {
    find_certainty(parameter, group, footprint);
  } catch (const StepBudget::Exhausted&) {  // NOLINT(bugprone-empty-catch): the footprint is true as it stands
  }
  return footprint;
}

void Footprints::find_certainty(uint32_t parameter, const AccessGroup& group, Footprint& footprint) {
  const bool shared = plan_.kernel.parameters[parameter].space != AddressSpace::local;
  if (!group.confirmed && shared && group.lowest->offset != kNoNode) {
    footprint.certainty = certainty_of(group, group.offsets);
  }
  const bool is_patchy = footprint.certainty == Certainty::some || footprint.certainty == Certainty::ends;
  if (is_patchy) footprint.core = core_of(parameter, group);
}

uint32_t Footprints::numeric_site_of(const AccessGroup& group) const {
  const auto numeric = std::ranges::find_if(group.members, [](const SummaryAccess* access) { return access->numeric; });
  if (numeric == group.members.end() || group.anywhere) return kNoSite;
  const TypeInfo& type = plan_.program.sites[(*numeric)->site].type;
  const auto agrees = [&](const SummaryAccess* access) {
    const TypeInfo& other = plan_.program.sites[access->site].type;
    return other.number == type.number && other.lane_size == type.lane_size;
  };
  return std::ranges::all_of(group.members, agrees) ? (*numeric)->site : kNoSite;
}

// Arrays are often indexed alike, and then one answer serves for all.
bool Footprints::is_covered(const AccessGroup& group) {
  const auto is_alike = [](const SummaryAccess* a, const SummaryAccess* b) {
    return a->guard == b->guard && a->offset == b->offset && a->end == b->end && a->is_sparse == b->is_sparse;
  };
  if (covered_ != nullptr && covered_->offsets == group.offsets &&
      std::ranges::equal(covered_->members, group.members, is_alike))
    return true;
  if (!coverage_.covers(*group.lowest, group.members, group.offsets)) return false;
  covered_ = &group;
  return true;
}

Certainty Footprints::certainty_of(const AccessGroup& group, Interval offsets) {
  const SummaryAccess& lowest = *group.lowest;
  if (group.at_most >= offsets.high - offsets.low && is_covered(group)) return Certainty::all;

  const auto attains = [&](const SummaryAccess& access, const Goal& goal, Wide wanted) {
    if (plan_.sources_of_address(access).data || !guards_.enter(access.guard)) return false;
    return search_.probe(guards_.context(), goal) && search_.witness().value(goal.node) == wanted;
  };
  if (attains(lowest, {Goal::Kind::below, lowest.guard, lowest.offset, offsets.low + 1}, offsets.low)) {
    const SummaryAccess& highest = *group.highest;
    const Goal at_end{Goal::Kind::above, highest.guard, highest.end, offsets.high - 1};
    return !highest.is_sparse && attains(highest, at_end, offsets.high) ? Certainty::ends : Certainty::some;
  }

  // An access whose address depends on data is taken to stay inside its object; if it does not, that is the finding.
  if (search_.run({Goal::Kind::reachable, lowest.guard}, kCasesForAFootprint) != Outcome::found)
    return Certainty::possible;
  const std::optional<Wide> offset = search_.witness().value(lowest.offset);
  return !offset || (offsets.low <= *offset && *offset < offsets.high) ? Certainty::some : Certainty::possible;
}

Box Footprints::core_of(uint32_t parameter, const AccessGroup& group) {
  const Wide before = inputs_->arguments[parameter].before;
  for (const SummaryAccess* access : group.members | std::views::take(kAccessesTriedForACore)) {
    const std::optional<Box> box = access->offset == kNoNode
                                       ? coverage_.pixels_of(*access)
                                       : coverage_.bytes_of(*access, group.members, group.offsets, before);
    if (box) return *box;
  }
  return {};
}

}  // namespace clvet::proof
