// A full report needs memory, locks and the symbolizer, none of which a signal handler may use. So the handler forks,
// and the copy does the work: there the state stands still, and a second fault or a hang harms nothing.
#pragma once

#include "layer/model/events/postmortem.hpp"

namespace clvet::crash {

/// Returns false when no finding was written. It reports `earlier` if `fatal` only repeats it, and is
/// async-signal-safe.
bool report_from_copy(const FatalSignal& fatal, const FatalSignal& earlier, ucontext_t& context);

}  // namespace clvet::crash
