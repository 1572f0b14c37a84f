// Each name and stack is written to the recorder's file once, and is found again without a lock.
#pragma once

#include <array>
#include <atomic>
#include "common/base/hash.hpp"
#include "common/formats/recorder_format.hpp"
#include "layer/model/kernel.hpp"
#include "layer/model/object.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet::recorder {

/// The key of a name is its address, and that of a stack is its id with this bit.
inline constexpr uint64_t kStackKey = uint64_t{1} << 63;
inline constexpr int kNoteIndexBits = 15;

/// Entries are only ever added, and the index is never more than half full.
struct IndexEntry {
  std::atomic<uint64_t> key;
  Note note;
};
constinit inline std::array<IndexEntry, size_t{1} << kNoteIndexBits> note_index{};

[[gnu::noinline]] Note find_or_add_note(uint64_t key);

inline Note note_of_key(uint64_t key) {
  const IndexEntry& entry = note_index[hash_word(key, kNoteIndexBits)];
  return entry.key.load(std::memory_order_acquire) == key ? entry.note : find_or_add_note(key);
}

/// The text must stay at its address as long as the process lives.
inline Note note_of_name(const char* name) { return note_of_key(reinterpret_cast<uintptr_t>(name)); }
inline Note note_of_stack(StackId stack) { return note_of_key(kStackKey | stack); }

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
