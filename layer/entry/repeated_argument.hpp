// clSetKernelArg has a fast path. Loops set every argument before every launch, so this call outnumbers all others.
#pragma once

#include "layer/runtime/call_frame.hpp"

namespace clvet {

/// Makes the call if it only gives an argument another value like its present one, and no check objects. Otherwise it
/// does nothing.
std::optional<cl_int> set_argument_again(const call::SetKernelArg& call, const Dispatch& next, const Caller& caller);

}  // namespace clvet
