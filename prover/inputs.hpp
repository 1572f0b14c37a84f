// Describes what a launch gives the prover.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/kernel/arithmetic.hpp"

namespace clvet::proof {

struct NDRange {
  uint32_t dimensions = 1;
  std::array<uint64_t, 3> offset{0, 0, 0};
  std::array<uint64_t, 3> global{1, 1, 1};
  std::array<uint64_t, 3> local{1, 1, 1};
  bool local_given = false;    // When this is false, the driver picks any legal size.
  uint64_t group_limit = 0;    // most work-items in a group that the driver could pick; 0 when unknown
  bool uniform_groups = true;  // false when the last group may be smaller

  friend bool operator==(const NDRange&, const NDRange&) = default;
};

/// Holds one argument's value, as far as it bears on addresses.
struct Argument {
  /// Returns the lowest offset from the pointer that may be reached.
  Wide first() const { return Wide{excluded} - before; }
  /// Returns the offsets [low, high) that may be reached.
  Interval extent() const { return {first(), size}; }

  std::span<const std::byte> value;  // Only a parameter that is passed by value has this.

  // A pointer may reach the bytes [first(), size). NULL has size 0.
  bool extent_known = true;  // false for memory that clvet did not see allocated
  uint64_t before = 0;       // above 0 for a pointer into the middle of an SVM allocation
  uint64_t excluded = 0;     // A limit rules out this many bytes at the start of the allocation.
  uint64_t size = 0;
  uint64_t alignment = 0;     // a power of two that the pointer is a multiple of; 0 for that of the parameter's type
  uint64_t misalignment = 0;  // The pointer has that alignment once this is subtracted from it.
  bool may_read = true;       // false under CL_MEM_WRITE_ONLY
  bool may_write = true;      // false under CL_MEM_READ_ONLY

  std::array<uint64_t, 3> image_extent{};  // in coordinate order, array layers included
  std::optional<uint32_t> sampler;         // as CLK_ bits
};

/// Says what a proof has taken from the extent of one argument.
struct ExtentUse {
  bool is_exact = false;                      // The proof would have gone otherwise with another extent.
  Interval reached{kWideLimit, -kWideLimit};  // If not, it holds for every extent that contains these offsets.
};

/// Describes one argument as a proof had it.
struct Placement {
  /// Says whether the proof holds for this argument too, if all accesses to it move by `distance`.
  bool holds_for(const Argument& argument, Wide distance = 0) const {
    if (use.is_exact) return distance == 0 && argument.extent() == extent;
    return use.reached.empty() || argument.extent().contains(use.reached.moved_by(distance));
  }

  ExtentUse use;
  Interval extent;
  uint64_t before;
};

struct Inputs {
  NDRange range;
  std::span<const Argument> arguments;
  std::span<const uint8_t> invariants{};  // Each says whether the summary's invariant of that number holds.
  std::span<ExtentUse> extent_uses{};     // by parameter

  // A proof learns of a buffer's extent only by these two, which keep `extent_uses` up to date.
  bool fits(uint32_t parameter, Interval offsets) const;
  Interval extent_of(uint32_t parameter) const;
  void list_placements(std::vector<Placement>& placements) const;

  /// Gives the work-group size in one dimension, unless the driver has a choice.
  std::optional<uint64_t> local_size(uint32_t dimension) const;

  /// Gives the value of a leaf that is the same for every work-item and every legal work-group size.
  std::optional<Wide> value_of(const Node& leaf) const;
};

}  // namespace clvet::proof
