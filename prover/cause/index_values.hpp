// Works out the values that went into a bad index.
#pragma once

#include <string>

#include "prover/cause/trial.hpp"

namespace clvet::proof {

struct IndexValues {
  struct Named {
    std::string name;  // such as "i", "width" or "get_global_id(0)"
    Wide value = 0;
  };
  struct Load {
    uint32_t site = 0;
    ObjectRef object;
    std::optional<Wide> offset;  // bytes from the object's pointer
    std::optional<Wide> value;
    uint64_t size = 0;  // of the number
  };

  std::vector<Named> variables;  // that the index is written with
  std::vector<Named> inputs;     // the ids, sizes and arguments that those come from
  std::vector<Load> loads;
};

/// The trial has the summary of an Explanation. Only values that are certain are given.
IndexValues find_index_values(const Trial& trial, const Fault& fault);

/// Returns the name of an argument, or of a member of one, that the node stands for.
std::string name_of_argument(const KernelInfo& kernel, const Node& leaf);

}  // namespace clvet::proof
