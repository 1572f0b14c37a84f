#pragma once

namespace clvet::twin {

/// Ties twins to the application's waits and releases.
void install();

}  // namespace clvet::twin
