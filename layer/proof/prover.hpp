// Evaluates a kernel's access summary for one launch.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "clvet/byte_range.hpp"
#include "clvet/kernel_info.hpp"

namespace clvet::proof {

struct NDRange {
  uint32_t dimensions = 1;
  std::array<uint64_t, 3> offset{0, 0, 0};
  std::array<uint64_t, 3> global{1, 1, 1};
  std::array<uint64_t, 3> local{1, 1, 1};
  bool local_given = false;    // otherwise the driver picks any legal size
  uint64_t group_limit = 0;    // most work-items in a group that the driver could pick
  bool uniform_groups = true;  // false when the last group may be smaller

  friend bool operator==(const NDRange&, const NDRange&) = default;
};

/// One argument's value, as far as it bears on addresses.
struct Argument {
  std::span<const std::byte> value;  // of a by-value parameter

  // A pointer may reach the bytes [-before, size). NULL has size 0.
  bool extent_known = true;  // false for memory that clvet did not see allocated
  uint64_t before = 0;       // above 0 for a pointer into the middle of an SVM allocation
  uint64_t size = 0;
  uint64_t alignment = 0;     // a power of two that the pointer is a multiple of
  uint64_t misalignment = 0;  // ... after taking this off
  bool may_read = true;       // false under CL_MEM_WRITE_ONLY
  bool may_write = true;      // false under CL_MEM_READ_ONLY

  std::array<uint64_t, 3> image_extent{};  // in coordinate order, array layers included
  std::optional<uint32_t> sampler;         // as CLK_ bits
};

enum class FaultKind : uint8_t { out_of_bounds, misaligned, forbidden_read, forbidden_write };

/// A bad access, with a work-item that certainly makes it.
struct Fault {
  FaultKind kind = FaultKind::out_of_bounds;
  uint32_t site = 0;
  ObjectRef object;
  int64_t offset = 0;  // bytes from the object's pointer
  uint64_t width = 0;
  std::array<int64_t, 3> coordinates{};  // for an image
  std::array<uint64_t, 3> work_item{};   // global id
  std::optional<uint64_t> count;         // how many work-items do it, when known
};

/// The bytes of one argument that a launch reads, or those that it writes.
struct Footprint {
  enum class Certainty : uint8_t {
    possible,  // perhaps none of them
    some,      // at least one byte
    ends,      // the first and the last byte
    all,       // every byte
  };
  ByteRange bytes;  // from the start of the allocation (`before` is added); empty when there is no such access
  Certainty certainty = Certainty::possible;
};

struct ArgumentUse {
  Footprint read;
  Footprint written;
};

struct Verdict {
  std::vector<uint32_t> unproven_sites;  // bad or unknown, ascending; empty when the launch is proven
  std::vector<Fault> faults;             // at most one for each site, object and kind
  std::vector<ArgumentUse> uses;         // by parameter; never narrower than the truth
};

/// Proves launches of one kernel, remembering recent verdicts. Safe to share between threads.
class Prover {
 public:
  Prover(std::shared_ptr<const ProgramInfo> program, const KernelInfo& kernel);
  ~Prover();

  std::shared_ptr<const Verdict> prove(const NDRange& range, std::span<const Argument> arguments);

  /// False when no verdict depends on the value of this by-value parameter.
  bool depends_on(uint32_t parameter) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace clvet::proof
