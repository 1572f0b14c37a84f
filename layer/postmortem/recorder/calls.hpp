#pragma once

#include "layer/postmortem/recorder/file.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet::recorder {

/// Only a call in progress is sure to still own its entry.
inline CallEntry& entry_of(const CallFrame& frame) { return file->calls[frame.ticket % file->calls.size()]; }

}  // namespace clvet::recorder
