// Each name and stack is written to the recorder's file once, and is found again without a lock.
#pragma once

#include "common/formats/recorder_format.hpp"
#include "layer/model/object.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet::recorder {

/// The text is looked up by its address, so it must stay there as long as the process lives.
Note note_of_name(const char* name);
Note note_of_stack(StackId stack);
ObjectWord word_of(const Label& label);

/// Call this for a new file, in which the old offsets mean nothing.
void forget_notes();

}  // namespace clvet::recorder
