#include "prover/search/concrete.hpp"

namespace clvet::proof {
namespace {

// One launch may replay this many rounds of loops that have no closed form.
constexpr int64_t kReplayedRounds = 8192;

}  // namespace

void Concrete::extend(std::span<const Node> nodes) {
  nodes_ = nodes;
  memos_.resize(nodes.size());
}

void Concrete::begin(const Inputs& inputs) {
  inputs_ = &inputs;
  replay_budget_ = kReplayedRounds;
}

void Concrete::move_to(const Point& point) {
  point_ = point;
  ++stamp_;
}

std::array<uint64_t, 3> Concrete::global_id() const {
  const std::array<uint64_t, 3>& offset = inputs_->range.offset;
  return {point_.position[0] + offset[0], point_.position[1] + offset[1], point_.position[2] + offset[2]};
}

std::optional<Wide> Concrete::value(NodeId node) {
  if (memos_[node].stamp == stamp_) return memos_[node].value;
  budget_.spend(6);
  const std::optional<Wide> raw = result(node);
  const std::optional<Wide> fitted = raw ? fit(nodes_[node], *raw) : std::nullopt;
  memos_[node] = {fitted, stamp_, raw != fitted};
  return fitted;
}

uint64_t* Concrete::round_of(NodeId iteration) {
  for (auto& [node, round] : point_.rounds) {
    if (node == iteration) return &round;
  }
  return nullptr;
}

std::optional<Wide> Concrete::result(NodeId node) {
  const Node& n = nodes_[node];
  if (n.op == Op::iteration) {
    const uint64_t* round = round_of(node);
    if (!round && !point_.knows_all_rounds) return std::nullopt;
    return round ? *round : 0;
  }
  if (point_.datum && point_.datum->first == node) return point_.datum->second;
  if (n.op >= Op::global_id && n.op <= Op::group_count) return work_item_function(n);
  if (n.op < Op::convert) return inputs_->value_of(n);
  if (n.op == Op::both || n.op == Op::either) return connective(n);
  if (n.op == Op::reached) return reached(n);

  const std::optional<Wide> a = value(n.operands[0]);
  if (!a) return std::nullopt;
  if (n.op == Op::select) return value(n.operands[*a != 0 ? 1 : 2]);
  const std::optional<Wide> b = n.operands[1] == kNoNode ? 0 : value(n.operands[1]);
  return b ? compute(n.op, *a, *b) : std::nullopt;
}

std::optional<Wide> Concrete::work_item_function(const Node& node) const {
  const uint64_t position = point_.position[node.index];
  if (node.op == Op::global_id) return global_id()[node.index];
  const std::optional<uint64_t> size = inputs_->local_size(node.index);
  if (!size) return std::nullopt;
  const uint64_t items = inputs_->range.global[node.index];
  switch (node.op) {
    case Op::local_id:
      return position % *size;
    case Op::group_id:
      return position / *size;
    case Op::local_size:
      return std::min(*size, items - position / *size * *size);
    case Op::group_count:
      return (items - 1) / *size + 1;
    default:
      return *size;
  }
}

std::optional<Wide> Concrete::connective(const Node& node) {
  const Wide decisive = node.op == Op::either;
  const std::optional<Wide> first = value(node.operands[0]);
  if (first == decisive) return first;
  const std::optional<Wide> second = value(node.operands[1]);
  return first || second == decisive ? second : std::nullopt;
}

std::optional<Wide> Concrete::reached(const Node& node) {
  const std::optional<Wide> wanted = value(node.operands[0]);
  if (wanted == 0) return 1;
  uint64_t* round = round_of(node.operands[0]);
  if (!round || *round > static_cast<uint64_t>(replay_budget_)) return std::nullopt;

  const uint64_t last = *round;
  std::optional<Wide> goes_on = 1;
  for (*round = 0; *round < last && goes_on == 1; ++*round) {
    --replay_budget_;
    ++stamp_;
    goes_on = value(node.operands[1]);
  }
  replay_budget_ = std::max<int64_t>(replay_budget_, 0);
  *round = last;
  ++stamp_;
  return goes_on;
}

}  // namespace clvet::proof
