// A full report needs memory, locks and the symbolizer, none of which a signal handler may use. So the handler forks,
// and the copy does the work: there the state stands still, and a second fault or a hang harms nothing.
#pragma once

#include "layer/postmortem/crash/crash.hpp"

namespace clvet::crash {

/// False when no finding was written. `earlier` is reported instead if `fault` only repeats it. Async-signal-safe.
bool report_from_copy(const Fault& fault, const Fault& earlier, ucontext_t& context);

}  // namespace clvet::crash
