// Groups a summary's accesses by the memory that several work-items can reach.
#pragma once

#include <vector>

#include "prover/inputs.hpp"
#include "prover/search/plan.hpp"

namespace clvet::proof {

/// This is a pointer parameter or a variable, in global or local memory.
struct SharedObject {
  ObjectRef name;
  bool is_local = false;
  bool is_written = false;
  std::vector<const SummaryAccess*> accesses;  // in program order
};

/// Lists the objects in local memory first.
std::vector<SharedObject> find_shared_objects(const Plan& plan);

/// Gives the offsets of the object's bytes. There are none if its extent is not known.
Interval extent_of(const Plan& plan, const Inputs& inputs, const SharedObject& object);

}  // namespace clvet::proof
