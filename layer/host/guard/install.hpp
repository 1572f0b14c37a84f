#pragma once

namespace clvet::guard {

/// Starts deep mode's watch over the host's own accesses.
void install();

}  // namespace clvet::guard
