#include "prover/launch_key.hpp"

namespace clvet::proof {
namespace {

// Each new launch evaluates the uniform nodes before its proof begins, so this keeps that to a small part of the
// budget.
constexpr size_t kMaxUniformNodes = 8192;

bool is_uniform_leaf(Op op) { return op < Op::opaque || (op >= Op::global_size && op <= Op::dimensions); }

void seal(LaunchKey& key) {
  key.digest = 0;
  for (const uint64_t word : key.words) key.digest = key.digest * 31 + word;
}

}  // namespace

KeyMaker::KeyMaker(const Plan& plan) : plan_(plan) {
  for (const SummaryAccess& access : plan.kernel.summary.accesses)
    widest_alignment_ = std::max<uint64_t>(widest_alignment_, plan.program.sites[access.site].alignment);
  std::vector<bool> is_uniform(plan.nodes.size());
  std::vector<bool> is_used(plan.nodes.size());
  for (NodeId id = 0; id < plan.nodes.size(); ++id) {
    const Node& node = plan.nodes[id];
    const auto stays_uniform = [&](NodeId operand) { return operand == kNoNode || is_uniform[operand]; };
    is_uniform[id] =
        node.op < Op::convert ? is_uniform_leaf(node.op) : std::ranges::all_of(node.operands, stays_uniform);
    if (is_uniform[id]) uniform_.push_back(id);
    for (const NodeId operand : node.operands) {
      if (operand != kNoNode && !is_uniform[id]) is_used[operand] = true;
    }
  }
  if (!plan.is_usable || uniform_.size() > kMaxUniformNodes) return;
  AccessSummary::each_root(plan.kernel.summary, [&](NodeId node) { is_used[node] = true; });
  if (std::ranges::all_of(plan.argument_leaves, [&](NodeId leaf) { return is_used[leaf]; })) return;
  std::ranges::copy_if(uniform_, std::back_inserter(results_),
                       [&](NodeId node) { return is_used[node] && plan.nodes[node].op != Op::constant; });
  values_.resize(plan.nodes.size());
}

void KeyMaker::start(const Inputs& inputs, LaunchKey& key) const {
  const NDRange& range = inputs.range;
  std::vector<uint64_t>& words = key.words;
  words.assign({range.dimensions * 4U + range.local_given * 2U + range.uniform_groups, range.group_limit,
                range.offset[0], range.offset[1], range.offset[2], range.global[0], range.global[1], range.global[2],
                range.local[0], range.local[1], range.local[2]});
  for (size_t index = 0; index < inputs.arguments.size(); ++index) {
    const ParameterKind kind = plan_.kernel.parameters[index].kind;
    if (kind != ParameterKind::pointer && kind != ParameterKind::image) continue;
    const Argument& argument = inputs.arguments[index];
    words.push_back(argument.extent_known * 4U + argument.may_read * 2U + argument.may_write);
    if (kind == ParameterKind::image) {
      words.insert(words.end(), argument.image_extent.begin(), argument.image_extent.end());
    } else {
      words.push_back(argument.alignment);
      words.push_back(argument.misalignment % widest_alignment_);
    }
  }
}

void KeyMaker::make_literal(const Inputs& inputs, LaunchKey& key) const {
  start(inputs, key);
  for (const NodeId leaf : plan_.argument_leaves) {
    const std::optional<Wide> value = inputs.value_of(plan_.nodes[leaf]);
    key.words.push_back(static_cast<uint64_t>(value.value_or(0)));
    key.words.push_back(value.has_value());
  }
  seal(key);
}

// Gives nothing for an overflow that might be reported, since the report would name its operands.
std::optional<Wide> KeyMaker::evaluate(const Inputs& inputs, const Node& node) const {
  if (node.op < Op::convert) return inputs.value_of(node);
  const Wide a = values_[node.operands[0]];
  const Wide b = node.operands[1] == kNoNode ? 0 : values_[node.operands[1]];
  if (node.op == Op::select) return a != 0 ? b : values_[node.operands[2]];
  const std::optional<Wide> result = compute(node.op, a, b);
  const std::optional<Wide> fitted = result ? fit(node, *result) : std::nullopt;
  return node.overflow == Overflow::wraps || fitted == result ? fitted : std::nullopt;
}

void KeyMaker::make_reduced(const Inputs& inputs, LaunchKey& key) {
  key.digest = 0;
  key.words.clear();
  if (results_.empty()) return;
  for (const NodeId node : uniform_) {
    const std::optional<Wide> value = evaluate(inputs, plan_.nodes[node]);
    if (!value) return;
    values_[node] = *value;
  }
  start(inputs, key);
  for (const NodeId node : results_) {
    key.words.push_back(static_cast<uint64_t>(values_[node]));
    key.words.push_back(static_cast<uint64_t>(values_[node] >> 64));
  }
  seal(key);
}

}  // namespace clvet::proof
