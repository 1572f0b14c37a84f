// The least that is said of a crash when the full report fails. Its text is made beforehand.
#pragma once

namespace clvet::crash {

void prepare_bare_finding();

/// Async-signal-safe.
void write_bare_finding(int signal);

}  // namespace clvet::crash
