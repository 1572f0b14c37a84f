#pragma once

#include <cstdint>

namespace clvet::track {

/// Does the work of clvet_limit. The offset counts from a pointer, which may lie inside its allocation.
void declare_limit(const void* handle, uint64_t offset, uint64_t size);

}  // namespace clvet::track
