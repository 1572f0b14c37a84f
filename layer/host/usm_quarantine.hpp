// A CPU driver takes USM from the heap. clvet keeps the latest freed allocations from being reused, so that a stale
// pointer to one cannot be mistaken for a pointer to host memory, which such a device may use too.
#pragma once

#include <cstdint>

namespace clvet::host {

/// Holds the pointer that this thread is asking the driver to free, or 0.
extern constinit thread_local uintptr_t usm_being_freed __attribute__((tls_model("initial-exec")));

/// Frees a block of the driver's, unless it holds that pointer. It takes no lock.
void free_unless_usm(void* block) noexcept;

void install_usm_quarantine();

}  // namespace clvet::host
