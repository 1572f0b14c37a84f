// Looks for one change that repairs a launch's overruns. A candidate counts only if the prover finds that the launch is
// then safe, and that it loses no access which was valid.
#pragma once

#include <map>
#include <string>
#include <variant>

#include "common/kernel/explanation.hpp"
#include "prover/cause/trial.hpp"

namespace clvet::proof {
namespace repair {

/// The fault's vload4 or vstore4 moves three elements instead.
struct ThreeLanes {};

struct LargerObjects {
  enum class Why : uint8_t { elements_for_bytes, vectors_of_three, count };
  Why why = Why::count;
  std::map<uint32_t, uint64_t> sizes;  // by parameter
  std::string count_source;            // what else has the number of elements that the fault's object needs
};

struct Comparison {
  uint32_t index = 0;  // into Explanation::comparisons
};

/// The range has these sizes instead.
struct SwappedDimensions {
  NDRange range;
};
struct SmallerGroups {
  std::array<uint64_t, 3> local{};
};
struct SmallerRange {
  uint32_t dimension = 0;
  uint64_t size = 0;
};

struct Guard {
  struct Limit {
    uint32_t dimension = 0;
    uint64_t value = 0;
    std::string name;  // of an argument that has this value, if any
  };
  std::vector<Limit> limits;
  bool returns = false;  // Otherwise only the bad accesses go under it, since all work-items must reach a barrier.
};

}  // namespace repair

using Repair = std::variant<repair::ThreeLanes, repair::LargerObjects, repair::Comparison, repair::SwappedDimensions,
                            repair::SmallerGroups, repair::SmallerRange, repair::Guard>;

/// The fault may come from the device. The trial has the explanation's summary.
std::optional<Repair> find_repair(const Trial& trial, const Fault& fault, const Explanation& explanation);

}  // namespace clvet::proof
