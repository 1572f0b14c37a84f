// The application can switch checks off for a while, through clvet.h.
#pragma once

#include "common/formats/catalog.hpp"

namespace clvet {

/// Switches a check off, or on again, for the whole process. Pauses nest. Findings made meanwhile count as suppressed.
void pause_check(const CheckInfo& check, bool paused);
bool is_paused(const CheckInfo& check);

}  // namespace clvet
