#include "layer/runtime/property_list.hpp"

#include <algorithm>

#include "layer/runtime/safe_memory.hpp"

namespace clvet {
namespace {

constexpr size_t kMaxProperties = 64;

}  // namespace

PropertyList::PropertyList(const void* list) {
  if (list == nullptr) return;
  for (const auto* word = static_cast<const uint64_t*>(list); properties.size() < kMaxProperties; word += 2) {
    const std::optional<uint64_t> name = try_read<uint64_t>(word);
    if (name == 0U) return;
    const std::optional<uint64_t> value = try_read<uint64_t>(word + 1);
    readable = name && value;
    if (!readable) return;
    properties.push_back({*name, *value});
  }
}

std::optional<uint64_t> PropertyList::find(uint64_t name) const {
  const auto found = std::ranges::find(properties, name, &Property::name);
  return found == properties.end() ? std::nullopt : std::optional(found->value);
}

}  // namespace clvet
