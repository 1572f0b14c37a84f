#pragma once

namespace clvet::crash {

/// Installs the handlers of fatal signals.
void install();

}  // namespace clvet::crash
