#include "prover/verdict_cache.hpp"

#include <algorithm>

#include "common/base/hash.hpp"

namespace clvet::proof {
namespace {

constexpr size_t kFewestVerdicts = 32;
constexpr size_t kMostVerdicts = 512;  // enough for all the passes of a sorting network
constexpr int kEvictedBits = 11;

}  // namespace

bool VerdictCache::Entry::holds_for(std::span<const Argument> arguments) const {
  return std::ranges::equal(placements, arguments,
                            [](const Placement& known, const Argument& given) { return known.holds_for(given); });
}

void VerdictCache::Entry::move_to(std::span<const Argument> arguments) {
  if (std::ranges::equal(placements, arguments, {}, &Placement::before, &Argument::before)) return;
  auto moved = std::make_shared<Verdict>(*verdict);
  for (size_t index = 0; index < arguments.size(); ++index) {
    moved->uses[index].move_by(Wide{arguments[index].before} - placements[index].before);
    placements[index].before = arguments[index].before;
  }
  verdict = std::move(moved);
}

VerdictCache::Entry* VerdictCache::find_entry(LaunchKey Entry::* key, const Inputs& inputs) {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.*key == current_.*key && entry.holds_for(inputs.arguments); });
  return found != entries_.end() ? &*found : nullptr;
}

std::shared_ptr<const Verdict> VerdictCache::find(const Inputs& inputs) {
  keys_.make_literal(inputs, current_.literal);
  Entry* entry = find_entry(&Entry::literal, inputs);
  if (entry == nullptr) {
    keys_.make_reduced(inputs, current_.reduced);
    if (!current_.reduced.words.empty()) entry = find_entry(&Entry::reduced, inputs);
    if (entry == nullptr) return nullptr;
    std::swap(entry->literal, current_.literal);
  }
  entry->move_to(inputs.arguments);
  return entry->verdict;
}

uint64_t& VerdictCache::evicted_digest(uint64_t digest) {
  evicted_.resize(size_t{1} << kEvictedBits);
  return evicted_[hash_word(digest, kEvictedBits)];
}

// The cache grows only for a launch that has come back, so a kernel whose launches never repeat keeps a small one.
void VerdictCache::add(const Inputs& inputs, std::shared_ptr<const Verdict> verdict, bool is_costly) {
  current_.verdict = std::move(verdict);
  inputs.list_placements(current_.placements);
  const uint64_t digest = current_.literal.digest;
  const bool deserves_room = entries_.size() < kFewestVerdicts || is_costly || evicted_digest(digest) == digest;
  if (deserves_room && entries_.size() < kMostVerdicts) {
    entries_.push_back(current_);
    return;
  }
  std::swap(entries_[replaced_++ % entries_.size()], current_);
  evicted_digest(current_.literal.digest) = current_.literal.digest;
}

}  // namespace clvet::proof
