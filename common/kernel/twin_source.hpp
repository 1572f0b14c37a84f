// A twin is a kernel rewritten to check its own accesses. This is how one is asked for, and what comes back.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/kernel/device_checks.hpp"
#include "common/kernel/kernel_info.hpp"

namespace clvet {

/// Says how a twin with barriers keeps its driver from miscompiling it.
enum class BarrierWorkaround : uint8_t {
  none,
  reconvergence,  // All ways out of the code below a barrier meet first.
  continuations,  // A loop that never runs makes the driver compile the kernel by its sounder method.
};

/// Ends the writing of a twin. Its text finishes the sentence "there is no twin, because ...".
struct CannotRewrite : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct TwinRequest {
  /// Only PoCL needs a workaround, and each of its versions needs one.
  bool is_for_pocl() const { return barrier_workaround != BarrierWorkaround::none; }

  std::string kernel;
  std::vector<uint32_t> checked_sites;  // ascending
  bool misaligned_arguments = false;    // some pointer argument is below its type's alignment
  bool shadow_by_atomics = false;       // work-items run in lockstep, so the race shadow needs 64-bit atomics
  bool uneven_groups = false;           // the last work-group may be smaller than the others
  bool large_groups = false;            // the device fits such a work-group only if each member has few registers
  bool is_for_gpu = false;
  bool performs_bad_accesses = false;  // they are reported and then happen
  BarrierWorkaround barrier_workaround = BarrierWorkaround::none;
  DeepChecks deep;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kernel, checked_sites, misaligned_arguments, shadow_by_atomics, uneven_groups, large_groups, is_for_gpu,
            performs_bad_accesses, barrier_workaround, deep);
  }
};

/// A slot is a place in a twin that can report.
struct TwinSlot {
  static constexpr uint32_t kNoSite = UINT32_MAX;
  uint32_t site = kNoSite;  // there is none for a barrier, a division or a loop
  SourceSpan span;
  std::string callee;  // what a barrier's slot calls

  template <class Archive>
  void serialize(Archive& archive) {
    archive(site, span, callee);
  }
};

/// Describes a place where a twin checks a value. There are too many of these for each to have a slot, so a work-item
/// remembers the first of each kind that fails, and reports it when it ends.
struct ValueCheck {
  SourceSpan span;
  std::string subject;                // the array, the variable or the kind of operation
  uint32_t site = TwinSlot::kNoSite;  // The value is an index of this access.
  Op op = Op::convert;
  IntType type;         // of the operation, or that the value is narrowed to
  uint64_t length = 0;  // of the array

  template <class Archive>
  void serialize(Archive& archive) {
    archive(span, subject, site, op, type, length);
  }
};

/// An object is a parameter or a variable that a twin's pointers can come from. The parameters come first, all of them.
struct TwinObject {
  uint32_t index = 0;    // into KernelInfo::parameters or ProgramInfo::variables
  uint32_t granule = 0;  // bytes in the narrowest access that can reach it; 0 when deep checks do not watch it

  template <class Archive>
  void serialize(Archive& archive) {
    archive(index, granule);
  }
};

/// Names a part of a kernel that its twin leaves unchecked, for a `not-checked` note.
struct UncheckedPart {
  std::string what;
  std::string why;

  friend bool operator==(const UncheckedPart&, const UncheckedPart&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(what, why);
  }
};

struct TwinSource {
  std::vector<std::string> units;  // Each unit of the program has a preprocessed twin. SPIR-V has one module in all.
  std::vector<TwinSlot> slots;
  std::vector<ValueCheck> value_checks;
  std::vector<TwinObject> objects;
  std::vector<UncheckedPart> unchecked_parts;
  bool has_unchecked_accesses = false;  // one of `unchecked_parts` could hide a bad address
  bool looks_up_pointers = false;       // it follows pointers that were stored in memory
  bool has_shadows = false;             // it takes the hidden arguments of deep mode
  bool tracks_races = false;
  bool tracks_written = false;
  uint32_t barrier_fences = 0;  // twin_abi::Fence bits of the barriers that it holds

  template <class Archive>
  void serialize(Archive& archive) {
    archive(units, slots, value_checks, objects, unchecked_parts, has_unchecked_accesses, looks_up_pointers,
            has_shadows, tracks_races, tracks_written, barrier_fences);
  }
};

}  // namespace clvet
