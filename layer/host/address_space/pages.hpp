// Memory that belongs to no block is known from what mmap has returned, and from what the kernel says of a page.
#pragma once

#include <cstdint>
#include <optional>

#include "common/base/byte_range.hpp"

namespace clvet::host {

uint64_t page_size();
ByteRange pages_around(ByteRange bytes);
ByteRange pages_within(ByteRange bytes);

// The hooks of mmap call these, so they take no lock and never allocate.
void note_mapped(ByteRange pages);
void note_unmapped(ByteRange pages);

/// Finds the pages that mmap returned around this address. It includes those of other calls that follow directly,
/// because allocators join such neighbours.
std::optional<ByteRange> find_mapped_run(uintptr_t address);

/// The guards register this, because a page that only clvet has protected is accessible to the application.
using GuardPageQuery = bool (*)(uintptr_t address);
void set_guard_page_query(GuardPageQuery query);

/// Tells whether the page is unmapped, or mapped with no access at all. It costs a system call.
bool is_inaccessible(uintptr_t address);

/// Counts the bytes that come before the first such page.
uint64_t accessible_length(ByteRange bytes);

}  // namespace clvet::host
