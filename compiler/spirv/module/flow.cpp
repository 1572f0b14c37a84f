#include "compiler/spirv/module/flow.hpp"

#include <algorithm>
#include <utility>

namespace clvet::compiler::spirv {
namespace {

bool is_terminator(Code op) {
  return op == Code::OpBranch || op == Code::OpBranchConditional || op == Code::OpSwitch || op == Code::OpReturn ||
         op == Code::OpReturnValue || op == Code::OpUnreachable;
}

std::vector<Id> targets_of(const Types& types, const Instruction& terminator) {
  if (terminator.op == Code::OpBranch) return {terminator[0]};
  if (terminator.op == Code::OpBranchConditional) return {terminator[1], terminator[2]};
  if (terminator.op != Code::OpSwitch) return {};
  std::vector<Id> targets{terminator[1]};
  for (const auto& [value, label] : cases_of(types, terminator)) targets.push_back(label);
  return targets;
}

std::unordered_map<Id, std::span<const Instruction>> split_blocks(std::span<const Instruction> rest) {
  std::unordered_map<Id, std::span<const Instruction>> blocks;
  while (!rest.empty()) {
    const auto next = std::ranges::find(rest.begin() + 1, rest.end(), Code::OpLabel, &Instruction::op);
    const auto last = std::ranges::find_if(rest.begin(), next, is_terminator, &Instruction::op);
    if (last == next) throw BadModule("has a block that ends in an unknown way: " + rest.front().describe());
    blocks[rest.front().result] = {rest.begin(), last + 1};
    rest = {next, rest.end()};
  }
  return blocks;
}

}  // namespace

std::vector<std::pair<uint64_t, Id>> cases_of(const Types& types, const Instruction& choice) {
  const bool is_wide = types.of(choice[0]).bits > 32;
  std::vector<std::pair<uint64_t, Id>> cases;
  for (size_t at = 2; at < choice.operands().size(); at += is_wide ? 3 : 2) {
    cases.emplace_back(choice[at] | (is_wide ? uint64_t{choice[at + 1]} << 32 : 0), choice[at + (is_wide ? 2 : 1)]);
  }
  return cases;
}

Flow::Flow(const Types& types, const Function& function) {
  const auto by_label = split_blocks(function.body);
  struct Visit {
    std::span<const Instruction> instructions;
    std::vector<Id> targets_left;
  };
  std::vector<Visit> stack;
  const auto enter = [&](Id label) {
    const auto found = by_label.find(label);
    if (found == by_label.end()) throw BadModule("is damaged: a branch leads out of its function");
    if (numbers_.emplace(label, 0).second) stack.push_back({found->second, targets_of(types, found->second.back())});
  };
  for (enter(function.body.front().result); !stack.empty();) {
    std::vector<Id>& targets = stack.back().targets_left;
    if (targets.empty()) {
      blocks_.push_back({stack.back().instructions});
      stack.pop_back();
    } else {
      const Id next = targets.back();
      targets.pop_back();
      enter(next);
    }
  }
  std::ranges::reverse(blocks_);
  for (uint32_t block = 0; block < blocks_.size(); ++block) numbers_[blocks_[block].label()] = block;
  for (uint32_t block = 0; block < blocks_.size(); ++block) {
    for (const Id label : targets_of(types, blocks_[block].terminator())) {
      blocks_[block].successors.push_back(numbers_[label]);
      blocks_[numbers_[label]].predecessors.push_back(block);
    }
  }
  if (!blocks_[0].predecessors.empty()) throw BadModule("is damaged: a branch leads to the entry of its function");
  find_dominators();
  // An inner loop has a later header, so it is found first.
  for (uint32_t header = blocks_.size(); header-- > 0;) find_loop(header);
}

// This is the iteration of Cooper, Harvey and Kennedy.
void Flow::find_dominators() {
  const auto common_dominator = [&](uint32_t a, uint32_t b) {
    while (a != b) (a > b ? a : b) = blocks_[std::max(a, b)].dominator;
    return a;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (Block& block : std::span(blocks_).subspan(1)) {
      uint32_t common = kNoBlock;
      for (const uint32_t from : block.predecessors) {
        if (from != 0 && blocks_[from].dominator == kNoBlock) continue;
        common = common == kNoBlock ? from : common_dominator(common, from);
      }
      changed |= std::exchange(block.dominator, common) != common;
    }
  }
}

void Flow::find_loop(uint32_t header) {
  std::vector<uint32_t> pending;
  for (const uint32_t from : blocks_[header].predecessors) {
    if (from >= header && !dominates(header, from)) is_reducible_ = false;
    if (from >= header && dominates(header, from)) pending.push_back(from);
  }
  if (!pending.empty()) blocks_[header].loop = header;
  while (!pending.empty()) {
    uint32_t block = pending.back();
    pending.pop_back();
    if (blocks_[block].loop == kNoBlock) {
      blocks_[block].loop = header;
    } else {
      for (block = blocks_[block].loop; blocks_[block].outer_loop != kNoBlock;) block = blocks_[block].outer_loop;
      if (block == header) continue;
      blocks_[block].outer_loop = header;
    }
    pending.insert(pending.end(), blocks_[block].predecessors.begin(), blocks_[block].predecessors.end());
  }
}

uint32_t Flow::block_of(Id label) const {
  const auto found = numbers_.find(label);
  return found != numbers_.end() ? found->second : kNoBlock;
}

bool Flow::dominates(uint32_t earlier, uint32_t later) const {
  while (later > earlier) later = blocks_[later].dominator;
  return later == earlier;
}

bool Flow::lies_in(uint32_t block, uint32_t loop) const {
  uint32_t around = blocks_[block].loop;
  while (around != loop && around != kNoBlock) around = blocks_[around].outer_loop;
  return around == loop;
}

}  // namespace clvet::compiler::spirv
