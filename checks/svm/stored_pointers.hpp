#pragma once

#include "layer/model/events/device.hpp"

namespace clvet::checks {

/// Describes the access of a twin's report about a pointer that was stored in memory. Its offset is the address.
inline proof::Fault fault_at_address(const TwinObserved& seen) {
  return {.site = seen.slot().site,
          .offset = static_cast<int64_t>(seen.what.first),
          .width = seen.what.second,
          .work_item = seen.what.work_item,
          .count = seen.what.work_items};
}

}  // namespace clvet::checks
