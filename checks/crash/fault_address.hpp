#pragma once

#include "checks/check.hpp"
#include "layer/model/events/postmortem.hpp"

namespace clvet::checks {

/// Adds what the faulting address belongs to, with the places that explain it.
void explain_fault_address(const Crash& crash, const State& state, Finding& finding);

bool is_stack_overflow(const FatalSignal& fatal);

}  // namespace clvet::checks
