#include "prover/sharing/shared_object.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace clvet::proof {

std::vector<SharedObject> find_shared_objects(const Plan& plan) {
  using Target = SummaryAccess::Target;
  std::vector<SharedObject> objects;
  std::map<std::pair<Target, uint32_t>, size_t> positions;
  for (const SummaryAccess& access : plan.kernel.summary.accesses) {
    if (access.target != Target::parameter && access.target != Target::variable) continue;
    const AddressSpace space = access.target == Target::variable ? plan.program.variables[access.object].space
                                                                 : plan.kernel.parameters[access.object].space;
    if (space == AddressSpace::private_ || space == AddressSpace::constant) continue;
    const auto [position, is_new] = positions.try_emplace({access.target, access.object}, objects.size());
    if (is_new) objects.push_back({.name = object_reached_by(access), .is_local = space == AddressSpace::local});
    SharedObject& object = objects[position->second];
    object.is_written |= access.writes;
    object.accesses.push_back(&access);
  }
  std::ranges::stable_partition(objects, &SharedObject::is_local);
  return objects;
}

Interval extent_of(const Plan& plan, const Inputs& inputs, const SharedObject& object) {
  if (object.name.kind == ObjectRef::Kind::variable)
    return {0, Wide{plan.program.variables[object.name.index].size} - 1};
  const Interval extent = inputs.extent_of(object.name.index);
  return inputs.arguments[object.name.index].extent_known ? Interval{extent.low, extent.high - 1} : Interval{0, -1};
}

}  // namespace clvet::proof
