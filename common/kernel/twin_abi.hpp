// Defines what the layer and a running twin exchange. The helper hands these numbers to compiler/device/*.cl as macros.
//
// After the kernel's own parameters a twin takes:
//   1. the report buffer;
//   2. a structure of 64-bit words: the LaunchWords, then the ObjectWords of each object that has them;
//   3. if it looks up pointers: the table of SVM allocations, then the launch's amendments to it;
//   4. with shadows: the launch's scratch buffer, then the written-bytes shadow of each __global pointer parameter.
#pragma once

#include <cstdint>

#include "common/kernel/device_checks.hpp"
#include "common/kernel/kernel_info.hpp"

namespace clvet::twin_abi {

/// A report of divergence has this in place of a slot for a work-item that has returned.
inline constexpr uint32_t kFunctionEnd = 0xffffff;

// The report buffer holds, in 32-bit words, a Header, a Channel for each slot and kind, then the Records.
struct Header {
  bool is_blank() const { return (first_records | better_records | has_skipped | has_stopped) == 0; }

  uint32_t first_records;   // a channel's first arrival always finds room, among the first kFirstRecords
  uint32_t better_records;  // later arrivals write one only if no lower work-item has reported
  uint32_t local_size[3];   // The first work-item fills this in.
  uint32_t has_skipped;     // Some work-item has skipped a bad access.
  uint32_t has_stopped;     // Some work-item has had a runaway loop stopped.
  uint32_t zero;            // Nothing writes this, which no compiler can know.
};
struct Channel {
  uint32_t work_items;
  uint32_t lowest_inverted;  // ~id, so that a buffer of zeros is ready for use
};
struct Record {
  uint32_t channel;
  uint32_t object;
  uint64_t work_item;  // linear global id, less the offset
  uint64_t first;
  uint64_t second;
};
inline constexpr uint32_t kFirstRecords = 128;
inline constexpr uint32_t kBetterRecords = 384;

constexpr uint64_t records_offset(uint64_t slots) { return sizeof(Header) + slots * kKinds * sizeof(Channel); }
constexpr uint64_t report_size(uint64_t slots) {
  return records_offset(slots) + (kFirstRecords + kBetterRecords) * sizeof(Record);
}

// An object's id is its number in TwinSource::objects or one of these, and flags.
inline constexpr uint32_t kNumberMask = 0xffffff;
inline constexpr uint32_t kNoObject = 0xffffff;    // NULL, never set, or pointing to nothing known
inline constexpr uint32_t kUntraced = 0xfffffe;    // loaded from memory or made from an integer
inline constexpr uint32_t kUnbounded = 0xfffffd;   // a literal, or memory that clvet cannot know
inline constexpr uint32_t kAllocation = 0xfffffc;  // an SVM allocation; reports give addresses for offsets
inline constexpr uint32_t kNoRead = 1U << 24;
inline constexpr uint32_t kNoWrite = 1U << 25;
inline constexpr uint32_t kUndeclared = 1U << 26;
inline constexpr uint32_t kSpaceShift = 28;

enum LaunchWord : uint32_t {
  kReportOffset,  // in 32-bit words: launches share a report buffer
  kAllocationCount,
  kAmendedCount,       // The amendments start with this many entries, which take precedence over the table's.
  kStaleCount,         // Then this many entries give the addresses at which the table is out of date.
  kAnyAddressIsValid,  // the device shares all of the host's memory
  kItemBits,           // This many bits of a stamp's clock number the work-item.
  kDriverPicksGroups,  // The local size was NULL.
  kLaunchWords,
};

enum ObjectWord : uint32_t {
  kSize,            // This holds the size of the whole object, or a sampler's CLK_ bits.
  kBeforeAndFlags,  // bytes of the object below the pointer (signed, for a limit), and id flags in the top byte
  kPlainObjectWords,
  kStamps = kPlainObjectWords,  // offset in the scratch buffer
  kWindowBegin,                 // the bytes of the object that have stamps
  kWindowSize,
  kGranuleShift,
  kReaders,  // offset in the scratch buffer of the second readers
  kWritten,  // offset of the written-bytes shadow, in its buffer or the scratch buffer; kNoShadow for none
  kDeepObjectWords,
};
inline constexpr uint64_t kNoShadow = UINT64_MAX;
/// This shift moves an id's flags to their place in kBeforeAndFlags.
inline constexpr uint32_t kFlagsShift = 32;
inline constexpr uint32_t kAllocationWords = 3;  // address, size, id

/// Says whether a parameter has ObjectWords. With shadows, so has every __local variable.
constexpr bool has_words(ParameterKind kind) {
  return kind == ParameterKind::pointer || kind == ParameterKind::sampler;
}

constexpr bool has_written_shadow(const Parameter& parameter) {
  return parameter.kind == ParameterKind::pointer && parameter.space == AddressSpace::global;
}

// A stamp says who last touched a granule. From the top: slot + 1, atomic, a hash of the value stored, and a clock
// that holds the count of barriers passed above the work-item's number (group * group size + local id).
inline constexpr uint32_t kStampSlotShift = 52;
inline constexpr uint32_t kStampAtomicShift = 51;
inline constexpr uint32_t kStampHashShift = 43;
inline constexpr uint64_t kStampClockMask = (uint64_t{1} << kStampHashShift) - 1;
inline constexpr uint32_t kMaxRaceSlots = 4094;
inline constexpr uint32_t kMaxItemBits = 32;
/// A granule has a stamp for its last writer and one for a reader.
inline constexpr uint32_t kStampBytes = 16;
/// In a kernel with atomics, a third stamp follows those two.
inline constexpr uint32_t kAtomicStampBytes = 8;
inline constexpr uint32_t kReaderBytes = 4;  // races.cl describes the word of the second reader.
inline constexpr uint32_t kReaderItemBits = 18;
/// A report has this in place of the stamp's hash if the race needs smaller work-groups than the driver picked.
inline constexpr uint32_t kNeedsSmallerGroups = 255;

enum Fence : uint32_t { kLocalFence = 1, kGlobalFence = 2 };

}  // namespace clvet::twin_abi
