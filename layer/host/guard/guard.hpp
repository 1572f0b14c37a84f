// Deep mode's watch over the host's own accesses. docs/host-memory.md describes how it works.
#pragma once

namespace clvet::guard {

/// When the library is loaded: blocks are allocated, and threads started, before the first OpenCL call.
void prepare_process();

}  // namespace clvet::guard
