// This subsystem serves --results, --capture and the two runs of `clvet diff -- PROGRAM`. It registers nothing unless
// one of them is asked for.
#pragma once

namespace clvet::results {

// It reads memory that the guards protect. So it starts on a command after they have lifted their protection, and is
// done with it before they put it back.
void install_before_guards();
void install_after_guards();

}  // namespace clvet::results
