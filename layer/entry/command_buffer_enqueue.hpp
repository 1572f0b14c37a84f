// The driver runs its own command buffer if clvet need not change any command. Otherwise clvet enqueues the commands
// one by one, and a marker behind them.
#pragma once

#include "layer/runtime/call_frame.hpp"

namespace clvet {

cl_int enqueue_command_buffer(call::EnqueueCommandBufferKHR call, const Dispatch& next);

}  // namespace clvet
