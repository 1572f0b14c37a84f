// Puts a repair that the prover has checked into words.
#pragma once

#include "checks/check.hpp"
#include "prover/cause/repairs.hpp"

namespace clvet::checks {

void advise_on_repair(Finding& finding, const Launch& launch, const proof::Fault& fault, const proof::Repair& repair,
                      const Explanation& explanation);

}  // namespace clvet::checks
