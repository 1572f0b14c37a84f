#include "layer/host/address_space/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <span>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/base/uncancellable.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::host {
namespace {

struct MappedRun {
  ByteRange load() const { return {begin.load(std::memory_order_relaxed), end.load(std::memory_order_relaxed)}; }

  std::atomic<uintptr_t> begin;  // It is 0 in a free slot.
  std::atomic<uintptr_t> end;
};

constinit std::array<MappedRun, 512> mapped_runs{};
// Once this passes the table's size, a run may have a neighbour that is not listed.
constinit std::atomic<size_t> mapped_runs_used{0};

constinit std::atomic<GuardPageQuery> guard_page_query{nullptr};

bool is_guard_page(uintptr_t address) {
  const GuardPageQuery query = guard_page_query;
  return query != nullptr && query(address);
}

std::span<MappedRun> runs_in_use() {
  return std::span(mapped_runs).first(std::min(mapped_runs.size(), mapped_runs_used.load()));
}

bool claim_run(MappedRun& run, ByteRange pages) {
  uintptr_t none = 0;
  if (run.begin.load(std::memory_order_relaxed) != 0 || !run.begin.compare_exchange_strong(none, pages.begin)) {
    return false;
  }
  run.end = pages.end;
  return true;
}

bool runs_overflowed() { return mapped_runs_used.load() > mapped_runs.size(); }

/// MS_ASYNC does nothing but fail at a hole.
bool has_hole(ByteRange bytes) {
  const Uncancellable uncancellable;
  const ByteRange pages = pages_around(bytes);
  return msync(reinterpret_cast<void*>(pages.begin), pages.size(), MS_ASYNC) != 0 && errno == ENOMEM;
}

/// This is slow, but it also knows a device's memory, which the kernel refuses to read on a process's behalf.
uint64_t accessible_length_by_maps(ByteRange bytes) {
  const auto maps = read_whole_file("/proc/self/maps");
  if (!maps) return bytes.size();
  uint64_t reached = bytes.begin;
  for (const std::string_view line : split(*maps, '\n')) {
    ByteRange pages;
    const char* const last = line.data() + line.size();
    const char* at = std::from_chars(line.data(), last, pages.begin, 16).ptr;
    if (at != last) at = std::from_chars(at + 1, last, pages.end, 16).ptr;
    if (!pages.contains(reached)) continue;
    if (!std::string_view(at, last).starts_with(" --") || is_guard_page(reached)) reached = pages.end;
  }
  return std::min(reached, bytes.end) - bytes.begin;
}

bool can_read(uintptr_t address) {
  return try_read<char>(reinterpret_cast<const void*>(address)) || is_guard_page(address);
}

}  // namespace

void set_guard_page_query(GuardPageQuery query) { guard_page_query = query; }

uint64_t page_size() { return getpagesize(); }

ByteRange pages_around(ByteRange bytes) {
  const uint64_t mask = page_size() - 1;
  return {bytes.begin & ~mask, ByteRange::sized(bytes.end, mask).end & ~mask};
}

ByteRange pages_within(ByteRange bytes) {
  const uint64_t mask = page_size() - 1;
  return {(bytes.begin + mask) & ~mask, bytes.end & ~mask};
}

void note_mapped(ByteRange pages) {
  while (!runs_overflowed()) {
    for (MappedRun& run : runs_in_use()) {
      if (claim_run(run, pages)) return;
    }
    ++mapped_runs_used;
  }
}

void note_unmapped(ByteRange pages) {
  if (runs_overflowed()) return;
  for (MappedRun& run : runs_in_use()) {
    const ByteRange old = run.load();
    if (old.begin == 0 || !old.overlaps(pages) || run.begin != old.begin) continue;
    run.end = 0;
    run.begin = 0;
    if (old.begin < pages.begin) note_mapped({old.begin, pages.begin});
    if (pages.end < old.end) note_mapped({pages.end, old.end});
  }
}

std::optional<ByteRange> find_mapped_run(uintptr_t address) {
  ByteRange found;
  for (uintptr_t next = address; !runs_overflowed(); next = found.end) {
    for (const MappedRun& run : runs_in_use()) {
      const ByteRange pages = run.load();
      if (pages.begin != 0 && pages.contains(next)) found = found.hull(pages);
    }
    if (found.empty()) break;
    if (found.end == next) return found;
  }
  return std::nullopt;
}

bool is_inaccessible(uintptr_t address) {
  return !can_read(address) && accessible_length_by_maps(ByteRange::sized(address, 1)) == 0;
}

uint64_t accessible_length(ByteRange bytes) {
  const bool has_inner_pages = pages_around(bytes).size() > 2 * page_size();
  if (bytes.empty() || (can_read(bytes.end - 1) && !(has_inner_pages && has_hole(bytes)))) return bytes.size();
  return accessible_length_by_maps(bytes);
}

}  // namespace clvet::host
