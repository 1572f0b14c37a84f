// Puts a data race into words, whether a proof or a twin has found it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "checks/check.hpp"
#include "layer/model/events/device.hpp"

namespace clvet::checks::device {

struct RaceFacts {
  struct Side {
    uint32_t site = 0;
    std::string who;
  };

  Evidence evidence = Evidence::proof;
  twin_abi::Kind kind = twin_abi::Kind::race;
  ObjectRef object;
  int64_t offset = 0;  // from the pointer that the kernel was given
  Side earlier;
  Side later;  // On the device, this one noticed the race.
  bool shows_later_first = false;
  std::optional<bool> same_group;
  bool needs_smaller_groups = false;  // as in ConflictingAccess
  uint32_t fences = 0;                // twin_abi::Fence bits of the kernel's barriers
};

/// Says whether the two are in one group, and the kernel has barriers but none for this kind of memory.
bool lacks_only_the_fence(const Launch& launch, const RaceFacts& race);

Finding& report_race(const Launch& launch, const RaceFacts& race, Findings& out);

}  // namespace clvet::checks::device
