// The processor's debug registers, for words on pages that cannot be protected because they hold other data too.
// There are four, and each sees one thread. A new tripwire takes the place of the oldest.
#pragma once

#include <csignal>

#include "layer/host/guard/trips.hpp"

namespace clvet::guard {

/// The last two get only a register that nothing else wants.
enum class Word : uint8_t { first, last, second, middle };

/// Watches the calling thread's accesses to one word of `bytes`. It does nothing where the system forbids it.
void add_tripwire(WatchId watch, ByteRange bytes, Word which, Ban ban);

/// False when one had been set off.
bool remove_tripwires(WatchId watch);

/// In the child of a fork, which inherits none.
void forget_tripwires();

/// For the signal handler. True when a tripwire raised the trap.
bool handle_trap(const siginfo_t& info, const ucontext_t& context);

}  // namespace clvet::guard
