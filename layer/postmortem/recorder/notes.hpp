// Names and stacks in the recorder's file. Each is written once, and found again without a lock.
#pragma once

#include "common/formats/recorder_format.hpp"
#include "layer/model/object.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet::recorder {

/// For a text that stays at its address as long as the process lives.
Note note_of_name(const char* name);
Note note_of_stack(StackId stack);
ObjectWord word_of(const Label& label);

/// For a new file.
void forget_notes();

}  // namespace clvet::recorder
