// Carries a proof over to a launch whose scalars, or whose global offset, only shift the accesses to each buffer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "prover/launch_key.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

/// If no guard changes, and all accesses to a buffer move by one distance without wrapping around, then the launch
/// does what the proven one did in another place. One pass over the nodes shows that.
class Shifts {
 public:
  Shifts(const Plan& plan, bool proves_deep_checks);

  /// Forgets the last proof. The next one lists here, by node, the results that it has to fit to a type.
  std::span<Interval> begin_proof();
  /// Keeps a proof that has examined every access.
  void keep(const Inputs& inputs, const Verdict& verdict);

  /// Gives nothing when the launch needs a proof of its own.
  std::optional<Verdict> carry_over(const Inputs& inputs);

 private:
  /// This is how far a value has moved for all work-items and rounds. It is absent after any other change.
  using Distance = std::optional<Wide>;

  void describe(const Inputs& inputs, LaunchKey& shape) const;
  Distance distance_of(NodeId id, const NDRange& range) const;
  Distance follow_operands(const Node& node) const;
  bool still_fits(NodeId id, Wide distance) const;
  bool find_buffer_distances();
  bool stays_inside(const Inputs& inputs) const;

  const Plan& plan_;
  std::vector<NodeId> pinned_;  // The verdict rests on the values of these roots, so they must not move.

  // These describe the proven launch.
  bool has_proof_ = false;
  Verdict verdict_;
  LaunchKey shape_;
  std::array<uint64_t, 3> global_offset_{};
  std::vector<Placement> placements_;  // by parameter
  std::vector<Wide> values_;           // by uniform node
  std::vector<Interval> results_;      // by node

  // These describe the new one, and are members so that they keep their capacity.
  LaunchKey new_shape_;
  std::vector<Wide> new_values_;
  std::vector<Distance> distances_;         // by node
  std::vector<Distance> buffer_distances_;  // by parameter; absent for one without accesses
};

}  // namespace clvet::proof
