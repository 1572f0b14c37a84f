// Looks for the guard that a kernel lacks against the surplus work-items of a range that was rounded up.
#pragma once

#include "prover/cause/overruns.hpp"
#include "prover/cause/repairs.hpp"

namespace clvet::proof {

std::optional<repair::Guard> find_guard(const Overruns& overruns);

/// Says whether the kernel itself keeps work-items far out in this dimension from the bad accesses.
bool has_guard(const Overruns& overruns, uint32_t dimension);

/// Says whether a work-item that the limits turn away may make an access that is valid and matters.
bool loses_valid_access(const Overruns& overruns, const repair::Guard& guard);

}  // namespace clvet::proof
