// Reads what a twin wrote into its report buffer.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "common/kernel/twin_abi.hpp"
#include "prover/prover.hpp"

namespace clvet::twin {

using WorkItem = std::array<uint64_t, 3>;  // a global id

/// What the lowest work-item saw of one kind at one slot.
struct Observation {
  twin_abi::Kind kind{};
  uint32_t slot = 0;
  uint32_t object = twin_abi::kNoObject;
  WorkItem work_item{};
  uint32_t work_items = 0;
  uint64_t first = 0;  // see twin_abi::Kind
  uint64_t second = 0;
};

/// The other side of a race.
struct Rival {
  uint32_t slot = 0;
  std::optional<WorkItem> work_item;  // a second reader in a large launch is known only to be of another group
  bool same_group = false;
};

class Report {
 public:
  /// Ignores records that make no sense, since a stray write of an unchecked kernel can reach the buffer.
  Report(std::span<const std::byte> bytes, size_t slots, const proof::NDRange& range);

  /// In the order of the slots.
  const std::vector<Observation>& observations() const { return observations_; }
  /// Whether the twin wrote nothing at all, so that the buffer can be used again.
  bool is_blank() const { return is_blank_; }
  Rival rival_in(const Observation& race) const;

 private:
  proof::NDRange range_;
  bool is_blank_ = false;
  std::array<uint64_t, 3> local_size_{1, 1, 1};
  std::vector<Observation> observations_;
};

/// How many bits a stamp needs to number the work-items.
uint32_t item_bits_for(const proof::NDRange& range);

}  // namespace clvet::twin
