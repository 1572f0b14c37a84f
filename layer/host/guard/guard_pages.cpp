#include "layer/host/guard/guard_pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/base/errno_kept.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::guard {
namespace {

// A host that fills a large mapping would otherwise pay a fault for every page.
constexpr uint32_t kMaxPagesOpened = 256;

struct GuardPages {
  RangeId range;
  ByteRange pages;
  Forbidden forbidden;
  uint32_t pages_opened;
};

constinit std::array<GuardPages, 2048> guard_table{};
constinit std::atomic<uint64_t> protection_changes{0};
constinit thread_local uint64_t changes_at_last_retry __attribute__((tls_model("initial-exec"))) = 0;

std::span<GuardPages> live_guards() { return std::span(guard_table).first(guard_count); }

bool protect(ByteRange pages, int protection) {
  return pages.empty() || mprotect(reinterpret_cast<void*>(pages.begin), pages.size(), protection) == 0;
}

/// Gives each page the strictest protection of the guards that cover it.
bool apply_protection(ByteRange pages) {
  ++protection_changes;
  bool applied = protect(pages, PROT_READ | PROT_WRITE);
  for (const GuardPages& guarded : live_guards()) {
    if (guarded.forbidden == Forbidden::writes) applied &= protect(guarded.pages.intersect(pages), PROT_READ);
  }
  for (const GuardPages& guarded : live_guards()) {
    if (guarded.forbidden != Forbidden::writes) applied &= protect(guarded.pages.intersect(pages), PROT_NONE);
  }
  return applied;
}

uint64_t drop_guards_of(RangeId range) {
  uint64_t dropped = 0;
  for (size_t index = guard_count; index-- > 0;) {
    const GuardPages guarded = guard_table[index];
    if (guarded.range != range) continue;
    guard_table[index] = guard_table[--guard_count];
    apply_protection(guarded.pages);
    dropped += guarded.pages.size();
  }
  return dropped;
}

void open_page(GuardPages& guarded, ByteRange page) {
  const bool splits = guarded.pages.begin < page.begin && page.end < guarded.pages.end;
  if (++guarded.pages_opened > kMaxPagesOpened || (splits && guard_count == guard_table.size())) {
    drop_guards_of(guarded.range);
    return;
  }
  if (splits)
    guard_table[guard_count++] = {
        guarded.range, {page.end, guarded.pages.end}, guarded.forbidden, guarded.pages_opened};
  guarded.pages = guarded.pages.begin < page.begin ? ByteRange{guarded.pages.begin, page.begin}
                                                   : ByteRange{page.end, guarded.pages.end};
  if (!apply_protection(page)) drop_guards_of(guarded.range);
}

GuardPages* guard_that_stops(ByteRange bytes, CpuAccess access) {
  const auto all_guarded = live_guards();
  const auto found = std::ranges::find_if(all_guarded, [&](const GuardPages& guarded) {
    return guarded.pages.overlaps(bytes) && (guarded.forbidden != Forbidden::writes || access != CpuAccess::read);
  });
  return found != all_guarded.end() ? &*found : nullptr;
}

/// Blames the oldest range that forbids the access, since later ones often follow from it.
TrappedAccess* record_access(ByteRange bytes, CpuAccess access) {
  const GuardPages* oldest = nullptr;
  for (const GuardPages& guarded : live_guards()) {
    if (!guarded.pages.overlaps(bytes) || !forbids(guarded.forbidden, access)) continue;
    if (oldest == nullptr || guarded.range < oldest->range) oldest = &guarded;
  }
  if (oldest == nullptr || is_exempt()) return nullptr;
  return add_trapped_access(oldest->range, oldest->pages.intersect(bytes).begin, access);
}

}  // namespace

bool add_guard_pages(RangeId range, ByteRange pages, Forbidden forbidden) {
  const HandlerLock lock;
  if (guard_count == guard_table.size()) return false;
  guard_table[guard_count++] = {range, pages, forbidden, 0};
  if (apply_protection(pages)) return true;
  --guard_count;
  apply_protection(pages);
  return false;
}

uint64_t remove_guard_pages(RangeId range) {
  const HandlerLock lock;
  return drop_guards_of(range);
}

void remove_all_guard_pages() {
  const HandlerLock lock;
  while (guard_count != 0) drop_guards_of(guard_table[0].range);
}

bool can_guard_pages(ByteRange pages) {
  const HandlerLock lock;
  const auto is_writable = [](uintptr_t page) {
    return guard_that_stops(ByteRange::sized(page, 1), CpuAccess::write) != nullptr ||
           madvise(reinterpret_cast<void*>(page), host::page_size(), MADV_POPULATE_WRITE) == 0;
  };
  return is_writable(pages.begin) && is_writable(pages.end - host::page_size());
}

bool is_read_protected(uintptr_t address) {
  if (guard_count == 0) return false;
  const HandlerLock lock;
  return guard_that_stops(ByteRange::sized(address, 1), CpuAccess::read) != nullptr;
}

bool handle_page_fault(const siginfo_t& info, const ucontext_t& context) {
  if (info.si_code != SEGV_ACCERR) return false;
  const ByteRange byte = ByteRange::sized(reinterpret_cast<uintptr_t>(info.si_addr), 1);
  const ByteRange page = host::pages_around(byte);
  const CpuAccess access = cpu_access_of(context);
  if (access == CpuAccess::execute) return false;
  if (HandlerLock::is_held_by_this_thread()) {
    return guard_that_stops(byte, access) != nullptr && protect(page, PROT_READ | PROT_WRITE);
  }

  const HandlerLock lock;
  // Another thread may have removed the guard since the fault.
  if (guard_that_stops(byte, access) == nullptr) {
    return std::exchange(changes_at_last_retry, protection_changes) != protection_changes;
  }
  TrappedAccess* trapped = record_access(byte, access);
  if (trapped != nullptr) trapped->stack.capture();
  while (GuardPages* guarded = guard_that_stops(byte, access)) {
    if (trapped != nullptr) {
      drop_guards_of(guarded->range);
    } else {
      open_page(*guarded, page);
    }
  }
  return true;
}

void unprotect_bytes(ByteRange bytes, CpuAccess access) {
  if (this_thread.inside || HandlerLock::is_held_by_this_thread() || bytes.empty()) return;
  const ErrnoKept errno_kept;
  const HandlerLock lock;
  // A call that fills memory may stop after any byte, so only the first is certain to be touched.
  const ByteRange certain = access == CpuAccess::write ? ByteRange::sized(bytes.begin, 1) : bytes;
  if (TrappedAccess* trapped = record_access(certain, access)) trapped->stack.depth = unwind(trapped->stack.addresses);
  while (const GuardPages* guarded = guard_that_stops(bytes, access)) drop_guards_of(guarded->range);
}

}  // namespace clvet::guard
