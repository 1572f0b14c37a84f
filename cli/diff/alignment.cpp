#include "cli/diff/alignment.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "common/base/hash.hpp"

namespace clvet::cli {
namespace {

constexpr size_t kCandidatesWeighed = 64;

uint64_t mixed(uint64_t hash, uint64_t word) {
  return bulk_hash({reinterpret_cast<const char*>(&word), sizeof word}, hash);
}

uint64_t digest_of(const RecordedStep& step, uint64_t id) {
  const stored::Contents* contents = step.process->find_contents(id);
  return contents != nullptr ? contents->digest : 0;
}

/// Gives the steps of one run, in order, their keys from the most exact to the least.
class KeyMaker {
 public:
  using Keys = std::array<uint64_t, 4>;

  Keys keys_of(const RecordedStep& step) {
    const uint64_t name = bulk_hash(step.name(), step.process->header.rank);
    uint64_t lineage = name;
    uint64_t inputs = name;
    uint64_t outputs = 0;
    for (const stored::Operand& operand : step.step->operands) {
      lineage = mixed(lineage, writers_[{step.process, operand.storage}]);
      inputs = mixed(inputs, digest_of(step, operand.input));
      outputs = mixed(outputs, digest_of(step, operand.output));
    }
    for (const uint64_t offset : step.step->offset) inputs = mixed(inputs, offset);
    // Launches that take turns on one buffer have other writers in each run, and are known by their values instead.
    return {mixed(lineage, inputs), mixed(inputs, outputs), mixed(lineage, 1), name};
  }

  /// `place` is that of the step, or of its partner, in the second run.
  void note_writes(const RecordedStep& step, size_t place) {
    for (const stored::Operand& operand : step.step->operands) {
      if (operand.writes) writers_[{step.process, operand.storage}] = place + 1;
    }
  }

 private:
  std::map<std::pair<const stored::Results*, uint64_t>, uint64_t> writers_;
};

size_t likeness(const RecordedStep& one, const RecordedStep& other) {
  const std::vector<stored::Operand>& left = one.step->operands;
  const std::vector<stored::Operand>& right = other.step->operands;
  size_t agreements = 0;
  for (size_t index = 0; index < std::min(left.size(), right.size()); ++index) {
    agreements += digest_of(one, left[index].input) == digest_of(other, right[index].input) ? 1 : 0;
    agreements += digest_of(one, left[index].output) == digest_of(other, right[index].output) ? 1 : 0;
  }
  agreements += one.step->global == other.step->global && one.step->offset == other.step->offset ? 1 : 0;
  return 2 * agreements + (one.step->queue == other.step->queue ? 1 : 0);
}

std::vector<const RecordedStep*> align_by_data_flow(std::span<const RecordedStep> first,
                                                    std::span<const RecordedStep> second) {
  std::vector<KeyMaker::Keys> keys;
  std::map<uint64_t, std::set<size_t>> unpaired;  // by key
  KeyMaker of_second;
  for (const RecordedStep& step : second) {
    for (const uint64_t key : keys.emplace_back(of_second.keys_of(step))) unpaired[key].insert(step.index);
    of_second.note_writes(step, step.index);
  }

  std::vector<const RecordedStep*> partners(first.size());
  KeyMaker of_first;
  for (const RecordedStep& step : first) {
    const KeyMaker::Keys own = of_first.keys_of(step);
    const auto* const key = std::ranges::find_if(own, [&](uint64_t each) { return !unpaired[each].empty(); });
    if (key == own.end()) continue;
    const RecordedStep*& partner = partners[step.index];
    size_t best = 0;
    size_t weighed = 0;
    for (const size_t candidate : unpaired[*key]) {
      const size_t score = 1 + likeness(step, second[candidate]);
      if (score > best) partner = &second[candidate];
      best = std::max(best, score);
      if (++weighed == kCandidatesWeighed) break;
    }
    for (const uint64_t each : keys[partner->index]) unpaired[each].erase(partner->index);
    of_first.note_writes(step, partner->index);
  }
  return partners;
}

}  // namespace

std::vector<const RecordedStep*> align(std::span<const RecordedStep> first, std::span<const RecordedStep> second,
                                       bool is_concurrent) {
  if (is_concurrent) return align_by_data_flow(first, second);
  std::vector<const RecordedStep*> partners(first.size());
  for (size_t index = 0; index < std::min(first.size(), second.size()); ++index) {
    if (first[index].name() != second[index].name()) break;
    partners[index] = &second[index];
  }
  return partners;
}

}  // namespace clvet::cli
