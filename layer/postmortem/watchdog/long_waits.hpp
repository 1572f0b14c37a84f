// Looks at the commands in flight while a wait is long, and ends the process when --hang-after says so. Its thread
// exists only while the application waits for launches, and asks the driver nothing during short waits.
#pragma once

namespace clvet::watchdog {

void observe_long_waits();

}  // namespace clvet::watchdog
