// Each name and stack is written to the recorder's file once, and is found again without a lock.
#pragma once

#include <array>
#include <atomic>
#include "common/formats/recorder_format.hpp"
#include "layer/model/kernel.hpp"
#include "layer/model/object.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet::recorder {

/// The text is looked up by its address, so it must stay there as long as the process lives.
[[gnu::noinline]] Note note_of_name(const char* name);

[[gnu::noinline]] Note look_up_stack(StackId stack);

/// The first stacks are found with no search. An entry is 0 until the stack has a note.
constinit inline std::array<std::atomic<Note>, 1 << 14> notes_of_first_stacks{};

inline Note note_of_stack(StackId stack) {
  const Note known =
      stack < notes_of_first_stacks.size() ? notes_of_first_stacks[stack].load(std::memory_order_acquire) : 0;
  return known != 0 ? known : look_up_stack(stack);
}

/// These two keep their answer in the object. They first run when it is made, with the state's lock held.
inline ObjectWord word_of(const Label& label) {
  if (label.recorded == 0) [[unlikely]]
    label.recorded = uint64_t{note_of_name(label.noun)} << 32 | label.number;
  return label.recorded;
}

inline Note note_of_name(const Kernel& kernel) {
  if (kernel.recorded_name == 0) [[unlikely]]
    kernel.recorded_name = note_of_name(kernel.name->c_str());
  return kernel.recorded_name;
}

/// Opens a new file that starts with the notes of the old one, whose offsets are known in many places.
void reopen_file_with_notes();

}  // namespace clvet::recorder
