#include "prover/launch_key.hpp"

namespace clvet::proof {
namespace {

void seal(LaunchKey& key) {
  key.digest = 0;
  for (const uint64_t word : key.words) key.digest = key.digest * 31 + word;
}

// Gives nothing for an overflow that might be reported, since the report would name its operands.
std::optional<Wide> evaluate(const Inputs& inputs, const Node& node, std::span<const Wide> values) {
  if (node.op < Op::convert) return inputs.value_of(node);
  const Wide a = values[node.operands[0]];
  const Wide b = node.operands[1] == kNoNode ? 0 : values[node.operands[1]];
  if (node.op == Op::select) return a != 0 ? b : values[node.operands[2]];
  const std::optional<Wide> result = compute(node.op, a, b);
  const std::optional<Wide> fitted = result ? fit(node, *result) : std::nullopt;
  return node.overflow == Overflow::wraps || fitted == result ? fitted : std::nullopt;
}

}  // namespace

void describe_shape(const Plan& plan, const Inputs& inputs, LaunchKey& key) {
  const NDRange& range = inputs.range;
  std::vector<uint64_t>& words = key.words;
  words.assign({range.dimensions * 4U + range.local_given * 2U + range.uniform_groups, range.group_limit,
                range.offset[0], range.offset[1], range.offset[2], range.global[0], range.global[1], range.global[2],
                range.local[0], range.local[1], range.local[2]});
  for (size_t index = 0; index < inputs.arguments.size(); ++index) {
    const ParameterKind kind = plan.kernel.parameters[index].kind;
    if (kind != ParameterKind::pointer && kind != ParameterKind::image) continue;
    const Argument& argument = inputs.arguments[index];
    words.push_back(argument.extent_known * 4U + argument.may_read * 2U + argument.may_write);
    if (kind == ParameterKind::image) {
      words.insert(words.end(), argument.image_extent.begin(), argument.image_extent.end());
    } else {
      words.push_back(argument.alignment);
      words.push_back(argument.misalignment % plan.widest_alignment);
    }
  }
}

bool evaluate_uniform_nodes(const Plan& plan, const Inputs& inputs, std::vector<Wide>& values) {
  values.resize(plan.nodes.size());
  for (const NodeId node : plan.uniform) {
    const std::optional<Wide> value = evaluate(inputs, plan.nodes[node], values);
    if (!value) return false;
    values[node] = *value;
  }
  return true;
}

KeyMaker::KeyMaker(const Plan& plan) : plan_(plan) {
  if (!plan.is_usable || !plan.has_few_uniform_nodes()) return;
  std::vector<bool> is_used(plan.nodes.size());
  for (NodeId id = 0; id < plan.nodes.size(); ++id) {
    for (const NodeId operand : plan.nodes[id].operands) {
      if (operand != kNoNode && !plan.is_uniform[id]) is_used[operand] = true;
    }
  }
  AccessSummary::each_root(plan.kernel.summary, [&](NodeId node) { is_used[node] = true; });
  if (std::ranges::all_of(plan.argument_leaves, [&](NodeId leaf) { return is_used[leaf]; })) return;
  std::ranges::copy_if(plan.uniform, std::back_inserter(results_),
                       [&](NodeId node) { return is_used[node] && plan.nodes[node].op != Op::constant; });
}

void KeyMaker::make_literal(const Inputs& inputs, LaunchKey& key) const {
  describe_shape(plan_, inputs, key);
  for (const NodeId leaf : plan_.argument_leaves) {
    const std::optional<Wide> value = inputs.value_of(plan_.nodes[leaf]);
    key.words.push_back(static_cast<uint64_t>(value.value_or(0)));
    key.words.push_back(value.has_value());
  }
  seal(key);
}

void KeyMaker::make_reduced(const Inputs& inputs, LaunchKey& key) {
  key.digest = 0;
  key.words.clear();
  if (results_.empty() || !evaluate_uniform_nodes(plan_, inputs, values_)) return;
  describe_shape(plan_, inputs, key);
  for (const NodeId node : results_) {
    key.words.push_back(static_cast<uint64_t>(values_[node]));
    key.words.push_back(static_cast<uint64_t>(values_[node] >> 64));
  }
  seal(key);
}

}  // namespace clvet::proof
