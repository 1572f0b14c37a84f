#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace clvet {

/// Reads a list of pairs of a name and a value, ended by 0.
struct PropertyList {
  struct Property {
    uint64_t name;
    uint64_t value;
  };

  /// NULL is an empty list.
  explicit PropertyList(const void* list);

  std::optional<uint64_t> find(uint64_t name) const;

  std::vector<Property> properties;
  bool readable = true;  // up to its end
};

}  // namespace clvet
