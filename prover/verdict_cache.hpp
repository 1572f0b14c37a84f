// Keeps a kernel's recent verdicts, and finds one that holds for a new launch.
#pragma once

#include <memory>
#include <vector>

#include "prover/launch_key.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

class VerdictCache {
 public:
  explicit VerdictCache(const Plan& plan) : keys_(plan) {}

  /// Returns null when the launch needs a proof.
  std::shared_ptr<const Verdict> find(const Inputs& inputs);

  /// Keeps the verdict of the launch that `find` has just failed on. A costly one is given room at once.
  void add(const Inputs& inputs, std::shared_ptr<const Verdict> verdict, bool is_costly);

 private:
  struct Entry {
    bool holds_for(std::span<const Argument> arguments) const;
    /// Footprints count from the start of an allocation, so they move with a pointer into it.
    void move_to(std::span<const Argument> arguments);

    LaunchKey literal;
    LaunchKey reduced;
    std::vector<Placement> placements;  // by parameter
    std::shared_ptr<const Verdict> verdict;
  };

  Entry* find_entry(LaunchKey Entry::* key, const Inputs& inputs);
  uint64_t& evicted_digest(uint64_t digest);

  KeyMaker keys_;
  Entry current_;  // This is a member so that its lists keep their capacity.
  std::vector<Entry> entries_;
  size_t replaced_ = 0;
  std::vector<uint64_t> evicted_;  // the digests of literal keys, each at a place that follows from it
};

}  // namespace clvet::proof
