#include "prover/cause/index_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace clvet::proof {
namespace {

constexpr size_t kMostInputs = 8;

std::string name_of_leaf(const KernelInfo& kernel, const Node& leaf) {
  constexpr std::array kFunctions{"get_global_id",           "get_local_id",   "get_group_id",    "get_local_size",
                                  "get_enqueued_local_size", "get_num_groups", "get_global_size", "get_global_offset"};
  if (leaf.op == Op::argument) return name_of_argument(kernel, leaf);
  if (leaf.op < Op::global_id || leaf.op > Op::global_offset) return {};
  return fmt::format("{}({})", kFunctions[static_cast<size_t>(leaf.op) - static_cast<size_t>(Op::global_id)],
                     leaf.index);
}

class IndexSolver {
 public:
  IndexSolver(const Trial& trial, const Fault& fault)
      : trial_(trial), summary_(trial.kernel.summary), fault_(fault), evaluation_(trial) {}

  IndexValues solve() {
    std::vector<const SummaryAccess*> candidates;
    for (const SummaryAccess& access : summary_.accesses) {
      if (access.site == fault_.site && object_reached_by(access) == fault_.object) candidates.push_back(&access);
    }
    const std::optional<Point> witness = proven_witness();
    for (const SummaryAccess* access : candidates) {
      if (witness && makes_fault(*access, *witness)) return values_at(*access, *witness);
      if (const std::optional<Point> point = point_for_one_unknown(*access)) return values_at(*access, *point);
    }
    return candidates.size() == 1 ? values_at(*candidates.front(), evaluation_.point_of(fault_.work_item))
                                  : IndexValues();
  }

 private:
  /// The launch's own verdict numbers its loops by another summary, so the proof is made again.
  std::optional<Point> proven_witness() const {
    for (const Fault& proven : trial_.judge().faults) {
      if (proven.site != fault_.site || proven.object != fault_.object || proven.work_item != fault_.work_item)
        continue;
      return Point{.position = evaluation_.point_of(proven.work_item).position, .rounds = proven.rounds};
    }
    return std::nullopt;
  }

  bool makes_fault(const SummaryAccess& access, const Point& point) {
    if (evaluation_.value(access.guard, point) == 0) return false;
    for (size_t axis = 0; axis < 3 && access.coordinates[axis] != kNoNode; ++axis) {
      if (evaluation_.value(access.coordinates[axis], point) != fault_.coordinates[axis]) return false;
    }
    return access.offset == kNoNode || evaluation_.value(access.offset, point) == fault_.offset;
  }

  /// The device tells only the offset. If one loaded value or one loop decides it, and linearly, that is enough.
  std::optional<Point> point_for_one_unknown(const SummaryAccess& access) {
    std::vector<NodeId> unknowns = evaluation_.nodes_below(access.offset);
    std::erase_if(unknowns, [&](NodeId node) { return !is_unknown(node); });
    const auto point_with = [&](Wide value) {
      Point point = evaluation_.point_of(fault_.work_item);
      if (unknowns.empty()) return point;
      if (summary_.nodes[unknowns[0]].op == Op::opaque) {
        point.datum = {unknowns[0], value};
      } else {
        point.rounds = {{unknowns[0], static_cast<uint64_t>(value)}};
      }
      return point;
    };
    Wide solution = 0;
    if (unknowns.size() > 1) return std::nullopt;
    if (unknowns.size() == 1) {
      // A loaded index often has 1 taken from it, which must not wrap around here.
      const std::optional<Wide> first = evaluation_.value(access.offset, point_with(1));
      const std::optional<Wide> second = evaluation_.value(access.offset, point_with(2));
      if (!first || !second || first == second) return std::nullopt;
      solution = 1 + (fault_.offset - *first) / (*second - *first);
      if (!is_one_to_one(access.offset, unknowns[0])) return std::nullopt;
    }
    return makes_fault(access, point_with(solution)) ? std::optional(point_with(solution)) : std::nullopt;
  }

  bool is_unknown(NodeId node) const {
    return summary_.nodes[node].op == Op::opaque || summary_.nodes[node].op == Op::iteration;
  }

  /// After a mask, a remainder or a clamp, many values give one offset.
  bool is_one_to_one(NodeId offset, NodeId unknown) const {
    std::set<NodeId> dependent{unknown};
    for (const NodeId id : evaluation_.nodes_below(offset)) {
      const Node& node = summary_.nodes[id];
      if (std::ranges::none_of(node.operands, [&](NodeId operand) { return dependent.contains(operand); })) continue;
      if (node.op > Op::multiply && node.op != Op::shift_left) return false;
      if (node.op == Op::convert && node.type.bits < std::min<uint8_t>(summary_.nodes[unknown].type.bits, 32))
        return false;
      dependent.insert(id);
    }
    return true;
  }

  IndexValues values_at(const SummaryAccess& access, const Point& point) {
    IndexValues values;
    for (const NamedValue& variable : notes_of(access)) {
      const std::optional<Wide> value = variable.name.empty() ? std::nullopt : evaluation_.value(variable.node, point);
      if (value) values.variables.push_back({variable.name, *value});
    }
    std::set<NodeId> below;
    for (const NodeId root : {access.offset, access.coordinates[0], access.coordinates[1], access.coordinates[2]}) {
      for (const NodeId node : evaluation_.nodes_below(root)) below.insert(node);
    }
    for (const NodeId node : below) {
      if (summary_.nodes[node].op == Op::opaque) add_load(node, point, values);
      const std::string name = name_of_leaf(trial_.kernel, summary_.nodes[node]);
      if (name.empty() || values.inputs.size() == kMostInputs) continue;
      const std::optional<Wide> value = evaluation_.value(node, point);
      const bool is_shown = std::ranges::any_of(values.variables, [&](const IndexValues::Named& variable) {
        return variable.name == name && variable.value == value;
      });
      if (value && !is_shown) values.inputs.push_back({name, *value});
    }
    return values;
  }

  void add_load(NodeId loaded, const Point& point, IndexValues& values) {
    for (const SummaryAccess& access : summary_.accesses) {
      const std::vector<NamedValue>& notes = notes_of(access);
      const auto note =
          std::ranges::find_if(notes, [&](const NamedValue& each) { return each.name.empty() && each.node == loaded; });
      if (note == notes.end() || evaluation_.value(access.guard, point) == 0) continue;
      std::optional<Wide> offset = access.offset != kNoNode ? evaluation_.value(access.offset, point) : std::nullopt;
      if (offset) *offset += note->offset;
      values.loads.push_back({access.site, object_reached_by(access), offset, evaluation_.value(loaded, point),
                              summary_.nodes[loaded].type.bits / 8U});
      return;
    }
  }

  const std::vector<NamedValue>& notes_of(const SummaryAccess& access) const {
    return summary_.notes[&access - summary_.accesses.data()];
  }

  const Trial& trial_;
  const AccessSummary& summary_;
  const Fault& fault_;
  Evaluation evaluation_;
};

}  // namespace

IndexValues find_index_values(const Trial& trial, const Fault& fault) { return IndexSolver(trial, fault).solve(); }

std::string name_of_argument(const KernelInfo& kernel, const Node& leaf) {
  const Parameter& parameter = kernel.parameters[leaf.index];
  const auto within = [&](std::string name, uint64_t offset, uint64_t size, uint64_t lane_size) {
    return lane_size == 0 || size == lane_size ? name : fmt::format("{}[{}]", name, (leaf.value - offset) / lane_size);
  };
  for (const Member& member : parameter.layout.members) {
    if (leaf.value < member.offset || leaf.value >= member.offset + member.size) continue;
    return within(parameter.name + "." + member.name, member.offset, member.size, member.lane_size);
  }
  return within(parameter.name, 0, parameter.type.size, parameter.type.lane_size);
}

}  // namespace clvet::proof
