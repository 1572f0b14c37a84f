// Recognises a stack that was seen before, at a tenth of the cost of unwinding it.
//
// A stack is remembered as the places of its return addresses. If a call starts at the same stack pointer and finds
// the same addresses in those places, it has the same callers.
#pragma once

#include "layer/runtime/call_stack.hpp"

namespace clvet {

/// Returns 0 when the calling thread's stack is none of those remembered.
StackId recognise_stack(const Caller& caller);

/// Tells of a stack that had to be unwound. Those that come often are remembered.
void offer_stack(const Caller& caller, StackId stack);

}  // namespace clvet
