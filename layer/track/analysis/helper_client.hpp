// Gets the helper's answer about a program, from the disk cache if it can.
#pragma once

#include <vector>

#include "layer/track/analysis/analysis.hpp"

namespace clvet {

/// Makes no driver call, so the outcome may be `needs_answers`.
HelperResponse ask_for_analysis(const Sources& sources, const CompilerTarget& target);

/// Goes on from such a response, probing the driver, until the outcome is `done` or `failed`.
HelperResponse supply_answers(HelperResponse response, const Sources& sources, const CompilerTarget& target,
                              cl_context context);

/// Asks for a twin or an explanation. The helper reads the program exactly as it did for the analysis that gave
/// `readings`, so that sites keep their numbers. The outcome is `done` or `failed`.
HelperResponse ask_again(HelperRequest request, const Sources& sources, const CompilerTarget& target,
                         const std::vector<UnitReading>& readings);

}  // namespace clvet
