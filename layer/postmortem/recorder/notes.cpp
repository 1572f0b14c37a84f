#include "layer/postmortem/recorder/notes.hpp"

#include <tsl/robin_map.h>

#include <cstring>
#include <mutex>

#include "common/base/errno_kept.hpp"
#include "common/base/forever.hpp"
#include "common/base/hash.hpp"
#include "common/formats/symbol_protocol.hpp"
#include "layer/postmortem/recorder/file.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/modules.hpp"

namespace clvet::recorder {
namespace {

constexpr size_t kNativeFramesKept = 12;
constexpr size_t kInterpretedFramesKept = 6;
constexpr uint64_t kStackKey = uint64_t{1} << 63;
constexpr int kIndexBits = 15;

/// Entries are only ever added, and it is never more than half full.
struct IndexEntry {
  std::atomic<uint64_t> key;
  Note note;
};
constinit std::array<IndexEntry, size_t{1} << kIndexBits> note_index{};

struct NoteWriter {
  ForkSafeMutex mutex{LockRank::leaf};
  size_t used = sizeof(Note);  // No note has offset 0.
  size_t keys = 0;
  tsl::robin_map<std::string, Note> texts;
};

NoteWriter& note_writer() {
  static Forever<NoteWriter> writer;
  return *writer;
}

/// Finds the key's entry, or the empty one where it belongs.
IndexEntry& index_entry(uint64_t key) {
  for (size_t at = hash_word(key, kIndexBits);; at = (at + 1) % note_index.size()) {
    const uint64_t found = note_index[at].key.load(std::memory_order_acquire);
    if (found == key || found == 0) return note_index[at];
  }
}

bool notes_are_full() { return std::atomic_ref(file->header.notes_full).load(std::memory_order_relaxed) != 0; }

Note append_note(NoteWriter& writer, const void* bytes, uint32_t size) {
  if (size == 0) return 0;
  if (writer.used + sizeof size + size > file->notes.size() || writer.keys >= note_index.size() / 2) {
    std::atomic_ref(file->header.notes_full).store(1, std::memory_order_relaxed);
    return 0;
  }
  const auto note = static_cast<Note>(writer.used);
  std::memcpy(&file->notes[note], &size, sizeof size);
  std::memcpy(&file->notes[note + sizeof size], bytes, size);
  writer.used += sizeof size + size;
  return note;
}

Note append_text(NoteWriter& writer, const std::string& text) {
  const auto [entry, added] = writer.texts.emplace(text, 0);
  if (added) entry.value() = append_note(writer, text.data(), text.size());
  return entry->second;
}

Note index_note(NoteWriter& writer, uint64_t key, Note note) {
  IndexEntry& entry = index_entry(key);
  if (entry.key == 0 && !notes_are_full()) {
    entry.note = note;
    entry.key.store(key, std::memory_order_release);
    ++writer.keys;
  }
  return note;
}

std::vector<Frame> frames_to_keep(StackId stack) {
  std::vector<Frame> frames;
  size_t interpreted = 0;
  // Frames come in runs from one module, and the program's path costs a system call.
  std::optional<host::Module> module;
  std::string path;
  for (const uintptr_t address : addresses_of(stack)) {
    if (is_interned_frame(address)) {
      if (interpreted++ < kInterpretedFramesKept) frames.push_back(interned_frame(address));
    } else if (frames.size() < kNativeFramesKept) {
      // The byte before a return address belongs to the call.
      const uintptr_t call = address - 1;
      if (!module || !module->contains(call)) {
        module = host::find_module(call);
        path = module ? module->path() : "";
      }
      if (module && !is_opencl_plumbing(path)) frames.push_back({.module = path, .offset = call - module->bias});
    }
  }
  return frames;
}

Note add_stack(StackId stack) {
  if (notes_are_full()) return 0;
  const ErrnoKept errno_kept;
  const std::vector<Frame> frames = frames_to_keep(stack);
  NoteWriter& writer = note_writer();
  const std::lock_guard lock(writer.mutex);
  std::vector<FrameEntry> entries;
  entries.reserve(frames.size());
  for (const Frame& frame : frames) {
    entries.push_back({frame.offset, append_text(writer, frame.module), append_text(writer, frame.function),
                       append_text(writer, frame.file), frame.line});
  }
  const Note note = append_note(writer, entries.data(), entries.size() * sizeof(FrameEntry));
  return index_note(writer, kStackKey | stack, note);
}

Note add_name(const char* name) {
  NoteWriter& writer = note_writer();
  const std::lock_guard lock(writer.mutex);
  return index_note(writer, reinterpret_cast<uintptr_t>(name), append_text(writer, name));
}

}  // namespace

Note note_of_name(const char* name) {
  const auto key = reinterpret_cast<uintptr_t>(name);
  const IndexEntry& entry = index_entry(key);
  return entry.key.load(std::memory_order_acquire) == key ? entry.note : add_name(name);
}

Note look_up_stack(StackId stack) {
  const IndexEntry& entry = index_entry(kStackKey | stack);
  const Note note = entry.key.load(std::memory_order_acquire) == (kStackKey | stack) ? entry.note : add_stack(stack);
  if (stack < notes_of_first_stacks.size()) notes_of_first_stacks[stack].store(note, std::memory_order_release);
  return note;
}

void reopen_file_with_notes() {
  const std::string notes(file->notes.data(), note_writer().used);
  const uint32_t are_full = file->header.notes_full;
  open_file();
  notes.copy(file->notes.data(), notes.size());
  file->header.notes_full = are_full;
}

}  // namespace clvet::recorder
