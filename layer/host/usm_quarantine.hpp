// A CPU driver takes USM from the heap. clvet keeps the latest freed allocations from being reused, so that a stale
// pointer to one cannot be mistaken for a pointer to host memory, which such a device may use too.
#pragma once

namespace clvet::host {

void install_usm_quarantine();

}  // namespace clvet::host
