#pragma once

namespace clvet::guard {

/// Starts watching the host's own accesses in deep mode. docs/host-memory.md describes how.
void install();

}  // namespace clvet::guard
