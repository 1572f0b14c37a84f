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

/// Starts a key with the range and the kinds of the objects.
void describe_shape(const Plan& plan, const Inputs& inputs, LaunchKey& key);

/// Fills in `values` by node. Returns false if one is unknown, or has an overflow that might be reported.
bool evaluate_uniform_nodes(const Plan& plan, const Inputs& inputs, std::vector<Wide>& values);

class KeyMaker {
 public:
  explicit KeyMaker(const Plan& plan);

  /// Makes a key from the shape, and the scalars that addresses and guards use.
  void make_literal(const Inputs& inputs, LaunchKey& key) const;
  /// Takes what is computed from those scalars in their place: with `step % 2` in a kernel, two keys serve all steps.
  /// This is slower, and the key is empty where it would be no better.
  void make_reduced(const Inputs& inputs, LaunchKey& key);

 private:
  const Plan& plan_;
  std::vector<NodeId> results_;  // Nodes that are not uniform use these, which are, and are not constants.
  std::vector<Wide> values_;     // by node
};

}  // namespace clvet::proof
