// Hardware watchpoints cover words on pages that cannot be protected because they hold other data too. The processor
// has four, and each sees one thread. A new watchpoint takes the place of the oldest.
#pragma once

#include <csignal>

#include "layer/host/guard/trapped_accesses.hpp"

namespace clvet::guard {

/// The last two get only a register that nothing else wants.
enum class Word : uint8_t { first, last, second, middle };

/// Watches the calling thread's accesses to one word of `bytes`. It does nothing where the system forbids it.
void add_watchpoint(RangeId range, ByteRange bytes, Word which, Forbidden forbidden);

/// Returns false when one of them had been hit.
bool remove_watchpoints(RangeId range);

/// The child of a fork calls this, because it inherits no watchpoints.
void forget_watchpoints();

/// The signal handler calls this. It returns true when a watchpoint raised the trap.
bool handle_trap(const siginfo_t& info, const ucontext_t& context);

}  // namespace clvet::guard
