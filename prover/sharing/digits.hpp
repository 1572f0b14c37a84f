// Guesses which values of some variables move an address by a given distance. Nothing here needs to be right.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "prover/sharing/pair_graph.hpp"

namespace clvet::proof {

/// Takes an address for a number in a mixed radix, whose digits are ids and rounds, or parts of them.
class Digits {
 public:
  /// Gives the address for one value of a variable, with all others as they were probed.
  using Address = std::function<std::optional<Wide>(uint64_t value)>;

  explicit Digits(PairGraph& graph) : graph_(graph) {}

  /// The variable goes from 0 to `last`, and has been probed at one of those two.
  void add(NodeId& variable, uint64_t probed, uint64_t last, const Address& address);
  /// Sets the variables that move the address. Gives the condition under which none of them is negative.
  NodeId solve(NodeId distance_from_probe);

 private:
  struct Digit {
    NodeId* variable;
    Wide stride;     // Each step of the digit raises the address by this much,
    Wide unit = 1;   // and adds this to the variable,
    Wide start = 0;  // which begins here.
  };

  PairGraph& graph_;
  std::vector<Digit> digits_;
  Wide probe_above_lowest_ = 0;
};

}  // namespace clvet::proof
