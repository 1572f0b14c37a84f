#include "layer/host/guard/zones.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "layer/host/pages.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::guard {
namespace {

// A host that fills a large mapping would otherwise pay a fault for every page.
constexpr uint32_t kMaxPagesOpened = 256;
constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack

struct Zone {
  WatchId watch;
  ByteRange pages;
  Ban ban;
  uint32_t pages_opened;
};

constinit std::array<Zone, 2048> zone_table{};
constinit std::atomic<uint64_t> protection_changes{0};
constinit thread_local uint64_t changes_at_last_retry __attribute__((tls_model("initial-exec"))) = 0;

std::span<Zone> live_zones() { return std::span(zone_table).first(zone_count); }

bool protect(ByteRange pages, int protection) {
  return pages.empty() || mprotect(reinterpret_cast<void*>(pages.begin), pages.size(), protection) == 0;
}

/// Gives each page the strictest protection of the zones that hold it.
bool apply_zones(ByteRange pages) {
  ++protection_changes;
  bool applied = protect(pages, PROT_READ | PROT_WRITE);
  for (const Zone& zone : live_zones()) {
    if (zone.ban == Ban::writes) applied &= protect(zone.pages.intersect(pages), PROT_READ);
  }
  for (const Zone& zone : live_zones()) {
    if (zone.ban != Ban::writes) applied &= protect(zone.pages.intersect(pages), PROT_NONE);
  }
  return applied;
}

uint64_t drop_zones_of(WatchId watch) {
  uint64_t dropped = 0;
  for (size_t index = zone_count; index-- > 0;) {
    const Zone zone = zone_table[index];
    if (zone.watch != watch) continue;
    zone_table[index] = zone_table[--zone_count];
    apply_zones(zone.pages);
    dropped += zone.pages.size();
  }
  return dropped;
}

void open_page(Zone& zone, ByteRange page) {
  const bool splits = zone.pages.begin < page.begin && page.end < zone.pages.end;
  if (++zone.pages_opened > kMaxPagesOpened || (splits && zone_count == zone_table.size())) {
    drop_zones_of(zone.watch);
    return;
  }
  if (splits) zone_table[zone_count++] = {zone.watch, {page.end, zone.pages.end}, zone.ban, zone.pages_opened};
  zone.pages =
      zone.pages.begin < page.begin ? ByteRange{zone.pages.begin, page.begin} : ByteRange{page.end, zone.pages.end};
  if (!apply_zones(page)) drop_zones_of(zone.watch);
}

Zone* zone_that_stops(ByteRange bytes, Touch touch) {
  const auto zones = live_zones();
  const auto found = std::ranges::find_if(zones, [&](const Zone& zone) {
    return zone.pages.overlaps(bytes) && (zone.ban != Ban::writes || touch != Touch::read);
  });
  return found != zones.end() ? &*found : nullptr;
}

/// Blames the oldest watch that forbids the access, since later ones often follow from it.
Trip* record_trip(ByteRange bytes, Touch touch) {
  const Zone* oldest = nullptr;
  for (const Zone& zone : live_zones()) {
    if (!zone.pages.overlaps(bytes) || !forbids(zone.ban, touch)) continue;
    if (oldest == nullptr || zone.watch < oldest->watch) oldest = &zone;
  }
  if (oldest == nullptr || is_exempt()) return nullptr;
  return add_trip(oldest->watch, oldest->pages.intersect(bytes).begin, touch);
}

}  // namespace

bool add_zone(WatchId watch, ByteRange pages, Ban ban) {
  const HandlerLock lock;
  if (zone_count == zone_table.size()) return false;
  zone_table[zone_count++] = {watch, pages, ban, 0};
  if (apply_zones(pages)) return true;
  --zone_count;
  apply_zones(pages);
  return false;
}

uint64_t remove_zones(WatchId watch) {
  const HandlerLock lock;
  return drop_zones_of(watch);
}

void remove_all_zones() {
  const HandlerLock lock;
  while (zone_count != 0) drop_zones_of(zone_table[0].watch);
}

bool can_hold_zone(ByteRange pages) {
  const HandlerLock lock;
  const auto is_writable = [](uintptr_t page) {
    return zone_that_stops(ByteRange::sized(page, 1), Touch::write) != nullptr ||
           madvise(reinterpret_cast<void*>(page), host::page_size(), kPopulateWrite) == 0;
  };
  return is_writable(pages.begin) && is_writable(pages.end - host::page_size());
}

bool is_hidden_by_zone(uintptr_t address) {
  if (zone_count == 0) return false;
  const HandlerLock lock;
  return zone_that_stops(ByteRange::sized(address, 1), Touch::read) != nullptr;
}

bool handle_page_fault(const siginfo_t& info, const ucontext_t& context) {
  if (info.si_code != SEGV_ACCERR) return false;
  const ByteRange byte = ByteRange::sized(reinterpret_cast<uintptr_t>(info.si_addr), 1);
  const ByteRange page = host::pages_around(byte);
  const Touch touch = crash::touch_of(context);
  if (touch == Touch::execute) return false;
  if (HandlerLock::is_held_by_this_thread()) {
    return zone_that_stops(byte, touch) != nullptr && protect(page, PROT_READ | PROT_WRITE);
  }

  const HandlerLock lock;
  // Another thread may have removed the zone since the fault.
  if (zone_that_stops(byte, touch) == nullptr) {
    return std::exchange(changes_at_last_retry, protection_changes) != protection_changes;
  }
  Trip* trip = record_trip(byte, touch);
  if (trip != nullptr) trip->stack.capture();
  while (Zone* zone = zone_that_stops(byte, touch)) {
    if (trip != nullptr) {
      drop_zones_of(zone->watch);
    } else {
      open_page(*zone, page);
    }
  }
  return true;
}

void admit_to_zones(ByteRange bytes, Touch touch) {
  if (this_thread.inside || HandlerLock::is_held_by_this_thread() || bytes.empty()) return;
  const int saved_errno = errno;
  const HandlerLock lock;
  // A call that fills memory may stop after any byte, so only the first is certain to be touched.
  const ByteRange certain = touch == Touch::write ? ByteRange::sized(bytes.begin, 1) : bytes;
  if (Trip* trip = record_trip(certain, touch)) trip->stack.depth = unwind(trip->stack.addresses);
  while (const Zone* zone = zone_that_stops(bytes, touch)) drop_zones_of(zone->watch);
  errno = saved_errno;
}

}  // namespace clvet::guard
