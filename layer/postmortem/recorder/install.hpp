#pragma once

namespace clvet::recorder {

/// Opens the flight recorder and starts recording.
void install();

}  // namespace clvet::recorder
