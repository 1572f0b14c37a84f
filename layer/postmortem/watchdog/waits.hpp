// These observers tell the monitor when a thread enters and leaves a blocking call.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::watchdog {

void on_waiting(Waiting& waiting);
void on_call_left(CallLeft& left);

}  // namespace clvet::watchdog
