// Memory that belongs to no block: what mmap has returned, and what the kernel says of a page.
#pragma once

#include <cstdint>
#include <optional>

#include "common/base/byte_range.hpp"

namespace clvet::host {

uint64_t page_size();
ByteRange pages_around(ByteRange bytes);
ByteRange pages_within(ByteRange bytes);

// For the hooks: these take no lock and never allocate.
void note_mapped(ByteRange pages);
void note_unmapped(ByteRange pages);

/// The pages that mmap returned around this address, with those of other calls that follow without a gap: allocators
/// join such neighbours.
std::optional<ByteRange> find_mapped_run(uintptr_t address);

/// Whether the page is unmapped, or mapped with no access at all. Costs a system call.
bool is_inaccessible(uintptr_t address);

/// How many of the bytes come before the first such page.
uint64_t accessible_length(ByteRange bytes);

}  // namespace clvet::host
