// This is the layout of the flight recorder's file, which has the byte order of the machine that wrote it.
//
// The header says where each table lies and how large its entries are. A later release may add tables and may append
// fields to entries without changing the version, and a reader takes a field that an entry is too short for as zero.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/formats/log_format.hpp"
#include "common/formats/recorder.hpp"

namespace clvet::recorder {

inline constexpr std::array<char, 8> kMagic{'c', 'l', 'v', 'e', 't', 'r', 'e', 'c'};

/// This rises only when a reader of the previous version would misread the file.
inline constexpr uint32_t kVersion = 1;

inline constexpr size_t kCallsShown = 4096;

/// This is an offset into the table of notes, or 0 for no note. A note has a 32-bit length, then that many bytes of
/// text or of FrameEntry.
using Note = uint32_t;

/// This names an object, with the note of its noun in the upper half and its number in the lower.
using ObjectWord = uint64_t;

enum TableId : uint8_t { kCalls, kCommands, kObjects, kNotes };

struct Table {
  uint64_t offset;
  uint32_t entry_size;
  uint32_t count;
};

struct Header {
  std::array<char, 8> magic;
  uint32_t version;
  int32_t pid;
  std::array<Table, 8> tables;
  std::array<char, 64> host;
  std::array<char, 64> identity;  // from process_identity()
  uint64_t started;               // nanoseconds since 1970
  double tick_length;             // in nanoseconds; entries count ticks since `started`
  uint64_t last_sequence;
  uint64_t sequences_skipped;  // whose slots held a call in progress
  uint64_t objects_left_out;
  uint64_t fault_address;
  int32_t signal;
  uint32_t signal_thread;
  uint32_t notes_full;
  uint32_t reserved;
};

/// Holds a value that an argument points to.
struct Pointee {
  uint64_t value;
  uint32_t argument;
  uint32_t is_object;
};

/// A pointee with this bit in its `argument` holds the next eight bytes of a value that clSetKernelArg was given. The
/// lowest byte of `argument` is then a NumberKind, and the second the size of each number.
inline constexpr uint32_t kValueBytes = 1U << 31;

/// A call's entry lies in slot `sequence % count`.
struct CallEntry {
  uint64_t sequence;  // 0 in an empty slot, as in the other tables
  uint64_t entered;
  uint64_t left;  // 0 while in progress
  uint64_t result;
  ObjectWord made;
  int32_t status;
  uint32_t thread;
  Note stack;
  Note name;  // of the kernel, or of an extension function
  uint16_t call;
  uint16_t object_arguments;  // a bit for each word that is an ObjectWord
  uint32_t pointee_count;
  std::array<uint64_t, 16> words;
  std::array<Pointee, 8> pointees;
};

struct CommandEntry {
  uint64_t sequence;
  uint64_t enqueued;
  ObjectWord queue;
  uint32_t thread;
  Note stack;
  Note kernel;
  uint32_t call;
  uint64_t progress;     // a Progress, as it was last seen during a long wait
  uint64_t running_for;  // nanoseconds
};

/// Describes a live object, or an open mapping of one.
struct ObjectEntry {
  uint64_t key;  // rises with the time of its making
  ObjectWord object;
  uint64_t size;
  uint64_t address;  // not 0 for a mapping
  Note stack;
  Note kernel;
  uint32_t call;
  uint32_t map_flags;
};

struct FrameEntry {
  uint64_t offset;
  Note module;
  Note function;
  Note file;
  uint32_t line;
};

static_assert(sizeof(Header) == 336 && sizeof(CallEntry) == 320 && sizeof(CommandEntry) == 56 &&
              sizeof(ObjectEntry) == 48 && sizeof(FrameEntry) == 24);

/// Tells a running process from every other that has had its id. Returns nothing when there is no such process.
std::string process_identity(int pid);

/// Turns entries into readable text. It trusts neither the entries nor the notes.
class Decoder {
 public:
  Decoder(std::string_view notes, double tick_length) : notes_(notes), tick_length_(tick_length) {}

  RecordedCall call(const CallEntry& entry);
  RecordedCommand command(const CommandEntry& entry);
  RecordedObject object(const ObjectEntry& entry);
  RecordedMapping mapping(const ObjectEntry& entry);

  /// Tells whether an entry pointed to a note that is not there.
  bool met_damage() const { return met_damage_; }

 private:
  std::string_view note(Note offset);
  std::string text(Note offset);
  std::string label(ObjectWord word);
  std::vector<Frame> stack(Note offset);
  uint64_t nanoseconds(uint64_t ticks) const;
  std::string pointees(const CallEntry& entry, size_t argument, RecordedCall& call);
  void add_arguments(const CallEntry& entry, RecordedCall& call);

  std::string_view notes_;
  double tick_length_;
  bool met_damage_ = false;
};

/// Returns the log's record of one call, for --trace.
std::string to_log_line(const RecordOrigin& origin, const RecordedCall& call);

}  // namespace clvet::recorder
