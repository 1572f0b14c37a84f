// When the full report of a crash fails, this finding is written instead. Its text is made beforehand.
#pragma once

namespace clvet::crash {

void prepare_fallback_finding();

/// It is async-signal-safe.
void write_fallback_finding(int signal);

}  // namespace clvet::crash
