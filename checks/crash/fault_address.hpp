#pragma once

#include "checks/check.hpp"
#include "layer/postmortem/crash/crash.hpp"

namespace clvet::checks {

/// Adds what the faulting address belongs to, with the places that explain it.
void explain_fault_address(const clvet::crash::Crash& crash, const State& state, Finding& finding);

bool is_stack_overflow(const clvet::crash::Fault& fault);

}  // namespace clvet::checks
