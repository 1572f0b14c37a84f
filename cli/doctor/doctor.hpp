// `clvet doctor` tests whether clvet works on this machine.
#pragma once

namespace clvet::cli {

/// Prints what it finds as it goes. Returns 0 when clvet works on every device, and 1 otherwise.
int doctor(bool color);

}  // namespace clvet::cli
