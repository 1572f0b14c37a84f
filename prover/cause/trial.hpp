// A trial is a launch that can be changed and judged again, to find out why it is wrong and what would repair it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "common/kernel/kernel_info.hpp"
#include "prover/inputs.hpp"
#include "prover/search/concrete.hpp"
#include "prover/search/plan.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

struct Trial {
  Verdict judge() const;

  // These append nodes to the summary.
  NodeId add(Op op, NodeId a, NodeId b = kNoNode);
  NodeId add_constant(Wide value);
  NodeId add_global_id(uint32_t dimension);

  /// `restriction` gives a further condition for an access, or kNoNode to leave it out. Returns false only if it is
  /// proven that no access lies inside its object under its condition.
  bool may_have_valid_access(const std::function<NodeId(Trial&, const SummaryAccess&)>& restriction) const;

  /// Returns the bytes that an object has from its pointer on.
  uint64_t size_of(ObjectRef object) const;

  std::shared_ptr<const ProgramInfo> program;
  KernelInfo kernel;
  NDRange range;
  std::vector<Argument> arguments;
};

/// Evaluates the nodes of a trial, which must outlive it and stay as it is.
class Evaluation {
 public:
  explicit Evaluation(const Trial& trial);

  /// Gives nothing where the value depends on what the point does not tell.
  std::optional<Wide> value(NodeId node, const Point& point);
  Point point_of(const std::array<uint64_t, 3>& global_id) const;

  /// Lists `root` and the nodes that it is computed from, in ascending order.
  std::vector<NodeId> nodes_below(NodeId root) const;

 private:
  const Trial& trial_;
  std::vector<uint8_t> invariants_;
  Inputs inputs_;
  StepBudget budget_;
  Concrete concrete_;
};

}  // namespace clvet::proof
