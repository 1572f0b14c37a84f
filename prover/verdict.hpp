// Describes what the prover concludes about a launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/byte_range.hpp"
#include "common/kernel/arithmetic.hpp"
#include "common/kernel/kernel_info.hpp"

namespace clvet::proof {

enum class FaultKind : uint8_t {
  out_of_bounds,
  misaligned,
  forbidden_read,
  forbidden_write,
};

/// A fault is a bad access, with a work-item that certainly makes it.
struct Fault {
  FaultKind kind = FaultKind::out_of_bounds;
  uint32_t site = 0;
  ObjectRef object;
  int64_t offset = 0;                    // bytes from the object's pointer
  uint64_t width = 0;                    // 0 for an image, and for a forbidden access whose place depends on data
  std::array<int64_t, 3> coordinates{};  // for an image
  std::array<uint64_t, 3> work_item{};   // global id
  std::optional<uint64_t> count;         // how many work-items do it, when known
  std::optional<int64_t> reach;          // where the furthest access of this site ends, when known
  std::vector<std::pair<NodeId, uint64_t>> rounds;  // of the witness's loops, as in a Point
};

/// Describes arithmetic behind an address that leaves the range it is exact in, with a work-item for which it does.
struct IndexOverflow {
  uint32_t site = 0;
  Overflow kind = Overflow::undefined;
  Op op = Op::convert;
  IntType type;
  std::array<Wide, 2> operands{};
  std::array<uint64_t, 3> work_item{};
};

/// Describes an index that leaves a member or one dimension of an array, with a work-item for which it does.
struct InnerOverrun {
  uint32_t site = 0;
  ObjectRef object;
  std::string array;
  uint64_t length = 0;
  int64_t index = 0;
  std::array<uint64_t, 3> work_item{};
};

/// Describes a flattened index whose column leaves its row, or whose row leaves its plane.
struct RowOverrun {
  uint32_t site = 0;
  ObjectRef object;
  bool is_plane = false;
  int64_t pitch = 0;   // bytes, like the next
  int64_t column = 0;  // from the start of the row that was meant
  std::array<uint64_t, 3> work_item{};
};

/// Describes a count that the kernel tests its work-items against, in one dimension.
struct RangeGuard {
  /// Describes work that the range leaves undone.
  struct Shortfall {
    uint64_t needed = 0;  // This global size would reach the count.
    uint32_t site = 0;
    uint32_t parameter = 0;
    int64_t last_done = 0;  // The last work-item makes the access at this offset.
    int64_t last_due = 0;   // The last of the missing ones would make it at this one.
  };

  uint32_t dimension = 0;
  int64_t count = 0;
  std::optional<Shortfall> shortfall;  // absent when the range reaches the count
};

/// Describes a call that one work-item makes and another of its group does not.
struct Divergence {
  uint32_t call = 0;                   // This indexes KernelInfo::group_calls.
  std::array<uint64_t, 3> arriving{};  // global id, like the next
  std::array<uint64_t, 3> absent{};
  std::optional<uint32_t> other_call;  // The absent work-item makes this one instead.
};

/// Describes two accesses to one byte by different work-items, which nothing orders. At least one of them writes, and
/// if both merely store, their values differ.
struct Race {
  ObjectRef object;
  int64_t offset = 0;                                   // bytes from the object's pointer
  std::array<uint32_t, 2> sites{};                      // ascending
  std::array<std::array<uint64_t, 3>, 2> work_items{};  // the global id for each site
  std::optional<bool> same_group;                       // absent when the driver picks the groups
};

/// Holds the objects for which a proof has not ruled some mistake out.
struct OpenObjects {
  bool contains(ObjectRef object) const { return all || std::ranges::count(listed, object) != 0; }

  bool all = true;
  std::vector<ObjectRef> listed;
};

/// A box is made of slices of rows of bytes, or of an image's pixels, as the ...Rect and image calls describe them.
struct Box {
  std::array<uint64_t, 3> origin{};
  std::array<uint64_t, 3> extent{};  // zeros when there is no box
  std::array<uint64_t, 2> pitch{};   // of rows and of slices; unused for an image

  friend bool operator==(const Box&, const Box&) = default;
};

/// A footprint is the bytes of one argument that a launch reads, or writes. For an image it is all or none.
struct Footprint {
  enum class Certainty : uint8_t {
    possible,  // The launch may touch none of the bytes.
    some,      // It touches at least one byte.
    ends,      // It touches the first and the last byte.
    all,       // It touches every byte.
  };
  ByteRange bytes;  // from the start of the allocation (`before` is added); empty when there is no such access
  Certainty certainty = Certainty::possible;
  uint64_t at_most = 0;    // how many of those bytes, or of an image's pixels, can be touched
  uint8_t dimensions = 0;  // a bit for each dimension that the addresses take for granted
  /// This site treats the bytes as numbers. It is set only if all sites agree on the type.
  uint32_t numeric_site = kNoSite;
  /// This site makes such an access, and certainly does unless the footprint is only possible.
  uint32_t site = kNoSite;
  Box core;  // Where the certainty is `some` or `ends`, every byte of this box is touched.
};

struct ArgumentUse {
  void move_by(Wide distance) {
    // This wraps around for a move towards the start.
    const auto step = static_cast<uint64_t>(distance);
    for (Footprint* each : {&read, &written, &read_first}) {
      if (!each->bytes.empty()) each->bytes = {each->bytes.begin + step, each->bytes.end + step};
      if (each->core.extent[0] != 0) each->core.origin[0] += step;
    }
  }

  Footprint read;
  Footprint written;
  Footprint read_first;           // reads that come before anything the launch can write there through this argument
  bool first_reads_copy = false;  // some of those only move the bytes elsewhere, padding and all
  bool only_atomic = false;       // there are accesses, and each is an atomic
};

/// Describes a call of an image built-in that the launch can make.
struct ImageUse {
  uint32_t site = 0;
  uint32_t parameter = 0;
  std::optional<uint32_t> sampler;  // as CLK_ bits; absent without a sampler, or when it is not known
  bool float_coordinates = false;
  bool certain = false;  // a work-item is known to make it
};

struct Verdict {
  std::vector<uint32_t> unproven_sites;  // bad or unknown, ascending; empty when the launch is proven
  std::vector<Fault> faults;             // at most one for each site, object and kind
  std::vector<ArgumentUse> uses;         // by parameter; never narrower than the truth
  std::vector<IndexOverflow> overflows;  // at most one for each operation
  std::optional<Divergence> divergence;  // Every site is unproven if a barrier diverges, or even might.
  std::vector<ImageUse> image_uses;
  // These say what deep mode need not check on the device. Prover::Options asks for them.
  bool converges = false;          // The work-items of each group make the same group calls.
  bool inner_indices_fit = false;  // No index leaves its member array or its dimension.
  bool arithmetic_fits = false;    // No signed sum, difference or product overflows.
  bool divisors_are_nonzero = false;
  OpenObjects contested;            // Accesses through one of these may race with each other.
  OpenObjects read_before_written;  // Of the objects in local memory, only these may be read where nothing wrote.
  std::vector<Race> races;          // at most one for each object
  // These hint at mistakes that break no rule. They have no bearing on what is proven.
  std::vector<InnerOverrun> inner_overruns;  // at most one for each site, like the next
  std::vector<RowOverrun> row_overruns;
  std::vector<RangeGuard> range_guards;
  uint64_t steps = 0;  // The proof spent this much of its budget.
};

}  // namespace clvet::proof
