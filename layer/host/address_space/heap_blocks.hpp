// These functions tell what the allocator's hooks, and glibc's own headers, know of heap blocks.
#pragma once

#include <cstdint>
#include <optional>

#include "common/base/byte_range.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet::host {

/// Tells whether the process's malloc is clvet's hook, with glibc's behind it.
bool sees_heap();

/// Finds the live or quarantined block that holds this byte.
std::optional<ByteRange> find_heap_block(uintptr_t address);

/// Extends the block to the end of its last page if no other block shares its pages.
ByteRange with_own_padding(ByteRange block);

/// Tells where the calling thread freed this block, as long as the block is in its quarantine.
CallStack stack_of_free(uintptr_t start);

/// Asks the allocator whether this block exists, because a library that bypasses the hooks may have freed it.
bool allocator_confirms(ByteRange block);

/// Reads the usable size of a block from glibc's header. It gives 0 when there is no such header.
uint64_t usable_size_by_header(uintptr_t start);

}  // namespace clvet::host
