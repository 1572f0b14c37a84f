// Gets what the device has found into the log when the process crashes. A signal handler cannot call the driver, and
// the driver may be what crashed. So a thread that sleeps until then reads the reports, and the handler waits for it
// only so long.
#pragma once

namespace clvet::twin {

/// Starts that thread, unless it runs already.
void start_crash_collector();
/// The child of a fork has no such thread.
void forget_crash_collector();

/// Wakes the thread and waits for it. It is async-signal-safe.
void run_crash_collector();

}  // namespace clvet::twin
