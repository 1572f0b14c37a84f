// The application's pointers may be wild, so clvet reads through them with these.
#pragma once

#include <cstddef>
#include <optional>

namespace clvet {

/// Returns false when any of the bytes cannot be read. It costs a system call, and is async-signal-safe.
bool try_read(void* destination, const void* source, size_t size);

template <class T>
std::optional<T> try_read(const void* source) {
  T value;
  if (!try_read(&value, source, sizeof value)) return std::nullopt;
  return value;
}

}  // namespace clvet
