// Finds the type of an upload whose bytes allow several, from the size of its buffer and the host's debug information.
#pragma once

#include "checks/check.hpp"
#include "layer/model/inferred_type.hpp"

namespace clvet::checks {

/// The access is a read of a launch that has a verdict.
void check_uploaded_type(const Launch& launch, const Access& access, const inferred_types::InferredType& held,
                         Findings& found);

}  // namespace clvet::checks
