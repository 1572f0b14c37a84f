// Runs a checked twin in a kernel's place.
#pragma once

#include <optional>
#include <string>

#include "layer/launch/twin/variants.hpp"
#include "layer/model/events.hpp"

namespace clvet::twin {

/// Gives the reason when the twin was not enqueued. Call it with no lock held.
std::optional<Unchecked> enqueue_twin(const call::EnqueueNDRangeKernel& call, const Command& command,
                                      const Variant& variant);

/// Notes something in a kernel that its twin leaves unchecked.
void note_unchecked_part(const Launch& launch, const std::string& part, const std::string& why);

}  // namespace clvet::twin
