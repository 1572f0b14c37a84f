#include "prover/cause/overruns.hpp"

#include <algorithm>

namespace clvet::proof {
namespace {

bool is_overrun(const Fault& fault) { return fault.kind == FaultKind::out_of_bounds; }

std::vector<IndexValues::Named> integers_of(const Trial& trial) {
  std::vector<IndexValues::Named> integers;
  const Inputs inputs{trial.range, trial.arguments};
  for (uint32_t index = 0; index < trial.kernel.parameters.size(); ++index) {
    const Parameter& parameter = trial.kernel.parameters[index];
    if (parameter.kind != ParameterKind::value) continue;
    std::vector<Member> members = parameter.layout.members;
    if (members.empty())
      members.push_back(
          {.size = parameter.type.size, .number = parameter.type.number, .lane_size = parameter.type.lane_size});
    for (const Member& member : members) {
      const bool is_signed = member.number == NumberKind::signed_integer;
      if ((!is_signed && member.number != NumberKind::unsigned_integer) || member.size > 4 * uint64_t{member.lane_size})
        continue;
      for (uint64_t offset = member.offset; offset < member.offset + member.size; offset += member.lane_size) {
        const Node leaf{.op = Op::argument,
                        .type = {static_cast<uint8_t>(8 * member.lane_size), is_signed},
                        .index = index,
                        .value = offset};
        const std::optional<Wide> value = member.lane_size <= sizeof(uint64_t) ? inputs.value_of(leaf) : std::nullopt;
        if (value) integers.push_back({name_of_argument(trial.kernel, leaf), *value});
      }
    }
  }
  return integers;
}

}  // namespace

Overruns::Overruns(const Trial& launch, const Fault& first)
    : trial(launch), fault(first), faults{first}, verdict_(launch.judge()), integers_(integers_of(launch)) {
  std::ranges::copy_if(verdict_.faults, std::back_inserter(faults), is_overrun);
  for (const Fault& each : faults) bad_sites_.insert(each.site);

  Evaluation evaluation(trial);
  const Point point = evaluation.point_of(fault.work_item);
  const std::vector<Node>& nodes = trial.kernel.summary.nodes;
  for (const SummaryAccess& access : trial.kernel.summary.accesses) {
    if (!is_bad(access)) continue;
    for (const NodeId id : evaluation.nodes_below(access.offset)) {
      // A product in 64 bits with a constant is the size of an element.
      const Node& node = nodes[id];
      if (node.op != Op::multiply ||
          (node.type == kLong && nodes[node.operands[1]].op == Op::constant && nodes[node.operands[1]].value <= 16))
        continue;
      for (const NodeId factor : {node.operands[0], node.operands[1]}) {
        const bool is_fixed = std::ranges::none_of(evaluation.nodes_below(factor), [&](NodeId below) {
          return nodes[below].op >= Op::opaque && nodes[below].op <= Op::group_id;
        });
        if (const std::optional<Wide> value = is_fixed ? evaluation.value(factor, point) : std::nullopt)
          pitches_.insert(*value);
      }
    }
  }
}

bool Overruns::is_pitch(Wide number) const { return pitches_.contains(number); }

bool Overruns::are_repaired_by(const Trial& changed) const {
  const Verdict after = changed.judge();
  if (after.divergence || std::ranges::any_of(after.faults, is_overrun)) return false;
  for (const uint32_t site : after.unproven_sites) {
    // A site with a fault of another kind, such as a forbidden write, stays unproven whatever its bounds.
    const bool has_other_fault = std::ranges::count(after.faults, site, &Fault::site) > 0;
    if (!std::ranges::binary_search(verdict_.unproven_sites, site) || (bad_sites_.contains(site) && !has_other_fault))
      return false;
  }
  for (uint32_t index = 0; index < after.uses.size(); ++index) {
    const ArgumentUse& before = verdict_.uses[index];
    if (trial.kernel.parameters[index].space == AddressSpace::local) continue;
    if (!keeps_bytes(before.read, after.uses[index].read, index) ||
        !keeps_bytes(before.written, after.uses[index].written, index))
      return false;
  }
  return true;
}

// A footprint that ran over was cut at the object's end, which may lie beyond the last member that is really touched.
bool Overruns::keeps_bytes(const Footprint& before, const Footprint& after, uint32_t parameter) const {
  if (before.bytes.empty()) return true;
  if (after.bytes.empty() || after.bytes.begin > before.bytes.begin) return false;
  const bool ran_over =
      std::ranges::count(faults, ObjectRef{ObjectRef::Kind::parameter, parameter}, &Fault::object) > 0;
  if (!ran_over || before.certainty == Footprint::Certainty::all) {
    return after.bytes.end >= before.bytes.end &&
           (after.certainty >= before.certainty || before.certainty < Footprint::Certainty::all);
  }
  return after.bytes.end + std::max<uint64_t>(trial.kernel.parameters[parameter].type.size, 1) > before.bytes.end ||
         after.certainty < Footprint::Certainty::all;
}

}  // namespace clvet::proof
