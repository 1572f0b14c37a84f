// Reading through the application's pointers, which may be wild.
#pragma once

#include <cstddef>
#include <optional>

namespace clvet {

/// False when any of the bytes cannot be read. Costs a system call; async-signal-safe.
bool try_read(void* destination, const void* source, size_t size);

template <class T>
std::optional<T> try_read(const void* source) {
  T value;
  if (!try_read(&value, source, sizeof value)) return std::nullopt;
  return value;
}

}  // namespace clvet
