#include "layer/launch/limits.hpp"

#include <algorithm>

#include "layer/model/state.hpp"

namespace clvet::launch {
namespace {

void narrow_to(ByteRange allowed, proof::Argument& argument) {
  // An argument of no bytes would pass for NULL.
  const uint64_t end = std::max<uint64_t>(allowed.end, 1);
  argument.excluded = end - allowed.size();
  argument.size = end - std::min(end, argument.before);
}

}  // namespace

void apply_limits(Launch& launch) {
  std::vector<std::optional<Limit>> limits;
  const LockedState state;
  for (size_t index = 0; index < launch.proof_arguments.size(); ++index) {
    const Memory* memory = launch.arguments()[index].memory();
    const std::optional<Limit> limit = memory != nullptr ? limit_of(*memory) : std::nullopt;
    if (!limit) continue;
    narrow_to(limit->bytes, launch.proof_arguments[index]);
    limits.resize(launch.proof_arguments.size());
    limits[index] = limit;
  }
  if (!limits.empty()) launch.limits = std::make_shared<const decltype(limits)>(std::move(limits));
}

}  // namespace clvet::launch
