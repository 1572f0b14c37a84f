#pragma once

namespace clvet::watchdog {

/// Starts watching calls that block behind a user event.
void install();

}  // namespace clvet::watchdog
