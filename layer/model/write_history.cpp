#include "layer/model/write_history.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clvet {

std::string Write::describe() const {
  return kernel != nullptr ? fmt::format("launch {} of kernel '{}'", launch, *kernel)
                           : std::string(name_of(call_stack.call));
}

// A write that the new one supersedes goes first, so that a loop does not push out the upload before it.
void WriteHistory::make_room(const Write& write) {
  auto* spare = std::ranges::find_if(writes_, [&](const Write& old) {
    const bool is_superseded = write.is_certain || old.call_stack.id == write.call_stack.id;
    return old.bytes.empty() || (is_superseded && write.bytes.contains(old.bytes));
  });
  if (spare == writes_.end()) {
    has_forgotten_ = true;
    --spare;
  }
  std::move_backward(writes_.begin(), spare, spare + 1);
}

const Write* WriteHistory::last_of(ByteRange bytes) const {
  const auto* found = std::ranges::find_if(writes_, [&](const Write& write) { return write.bytes.overlaps(bytes); });
  return found != writes_.end() ? found : nullptr;
}

const Write* WriteHistory::last_before(uint64_t offset) const {
  const Write* nearest = nullptr;
  for (const Write& write : writes_) {
    const bool is_before = write.is_certain && !write.bytes.empty() && write.bytes.end <= offset;
    if (is_before && (nearest == nullptr || write.bytes.end > nearest->bytes.end)) nearest = &write;
  }
  return nearest;
}

}  // namespace clvet
