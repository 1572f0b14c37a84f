// Reduces a launch to the numbers that its verdict depends on.
#pragma once

#include <optional>
#include <vector>

#include "prover/inputs.hpp"
#include "prover/search/plan.hpp"

namespace clvet::proof {

/// Launches of one kernel that have equal keys of either kind differ, for a proof, at most in the extents of their
/// objects.
struct LaunchKey {
  uint64_t digest = 0;  // The digest comes first, so that most comparisons never reach the words.
  std::vector<uint64_t> words;

  friend bool operator==(const LaunchKey&, const LaunchKey&) = default;
};

class KeyMaker {
 public:
  explicit KeyMaker(const Plan& plan);

  /// Makes a key from the range, the kinds of the objects, and the scalars that addresses and guards use.
  void make_literal(const Inputs& inputs, LaunchKey& key) const;
  /// Takes what is computed from those scalars in their place: with `step % 2` in a kernel, two keys serve all steps.
  /// This is slower, and the key is empty where it would be no better.
  void make_reduced(const Inputs& inputs, LaunchKey& key);

 private:
  void start(const Inputs& inputs, LaunchKey& key) const;
  std::optional<Wide> evaluate(const Inputs& inputs, const Node& node) const;

  const Plan& plan_;
  uint64_t widest_alignment_ = 1;  // that any access needs
  /// These ascending nodes have one value for all work-items and rounds.
  std::vector<NodeId> uniform_;
  std::vector<NodeId> results_;  // Other nodes use these uniform ones, which are not constants.
  std::vector<Wide> values_;     // by node
};

}  // namespace clvet::proof
