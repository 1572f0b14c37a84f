// Reads what a twin wrote into its report buffer.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "layer/model/events/device.hpp"

namespace clvet::twin {

class Report {
 public:
  /// Ignores records that make no sense, since a stray write of an unchecked kernel can reach the buffer.
  Report(std::span<const std::byte> bytes, size_t slots, const proof::NDRange& range);

  /// Returns the observations in the order of the slots.
  const std::vector<Observation>& observations() const { return observations_; }
  /// Returns nothing if the first work-item has not started.
  std::optional<std::array<uint64_t, 3>> group_size() const {
    return has_started_ ? std::optional(local_size_) : std::nullopt;
  }

  ConflictingAccess conflict_of(const Observation& race) const;

 private:
  proof::NDRange range_;
  bool has_started_ = false;
  std::array<uint64_t, 3> local_size_{1, 1, 1};
  std::vector<Observation> observations_;
};

/// Returns how many bits a stamp needs to number the work-items.
uint32_t item_bits_for(const proof::NDRange& range);

}  // namespace clvet::twin
