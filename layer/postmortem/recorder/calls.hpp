#pragma once

#include "layer/postmortem/recorder/file.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet::recorder {

/// The entry of a call in progress.
inline CallEntry& entry_of(const CallFrame& frame) { return file->calls[frame.ticket % file->calls.size()]; }

}  // namespace clvet::recorder
