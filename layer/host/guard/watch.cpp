#include "layer/host/guard/watch.hpp"

#include <utility>

#include "layer/host/guard/tripwires.hpp"
#include "layer/host/guard/zones.hpp"
#include "layer/host/heap.hpp"
#include "layer/host/pages.hpp"
#include "layer/host/stack.hpp"
#include "layer/postmortem/crash/signals.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::guard {
namespace {

constexpr size_t kMaxRowsWatched = 64;

ByteRange with_padding_of_block(ByteRange bytes) {
  const auto block = host::heap_map.find(bytes.begin);
  return block && block->bytes == bytes ? host::with_own_padding(bytes) : bytes;
}

}  // namespace

Ban ban_of(Reason reason) {
  switch (reason) {
    case Reason::upload_source:
    case Reason::read_by_command:
    case Reason::changed_on_host:
    case Reason::read_mapping:
      return Ban::writes;
    case Reason::stale_on_host:
    case Reason::discarded:
      return Ban::reads;
    default:
      return Ban::all;
  }
}

CheckId check_of(Reason reason) {
  if (reason == Reason::svm_unmapped) return CheckId::svm_unmapped_access;
  return reason >= Reason::read_mapping ? CheckId::map_access_violation : CheckId::host_access_in_flight;
}

ByteRange Watch::protect_pages_of(ByteRange row) {
  // A correct program may write there, and only the hooks can let its system calls do so.
  if (ban() == Ban::reads && !is_preloaded()) {
    note_check_off(check_of(target.restriction.reason), "in part, which needs the library preloaded");
    return {};
  }
  // An object that is never released outlives the frame that its memory lay in.
  if (ban() == Ban::reads && host::own_stack().overlaps(row)) return {};
  const bool is_whole = target.addresses.contiguous();
  const ByteRange pages = host::pages_within(is_whole ? with_padding_of_block(row).hull(target.own_pages) : row);
  if (pages.empty() || (target.own_pages.empty() && !can_hold_zone(pages)) || !add_zone(id, pages, ban())) return {};
  protected_bytes_ += pages.size();
  return pages;
}

void Watch::add_tripwires(ByteRange row, ByteRange protected_pages) const {
  if (protected_pages.contains(row)) return;
  if (target.restriction.reason == Reason::outside_mapping) {
    // Of the bytes around a mapping, only the first past its end is a likely one to be touched.
    if (row.begin >= target.restriction.bytes.end) add_tripwire(id, row, Word::first, ban());
    return;
  }
  if (!protected_pages.contains(row.end - 1)) add_tripwire(id, row, Word::last, ban());
  if (!protected_pages.contains(row.begin)) add_tripwire(id, row, Word::first, ban());
  if (ban() != Ban::all) return;  // a comparison finds the other writes
  add_tripwire(id, row, Word::second, ban());
  add_tripwire(id, row, Word::middle, ban());
}

void Watch::arm() {
  armed_ = true;
  if (!is_preloaded()) {
    crash::take_lead(SIGSEGV);
    crash::take_lead(SIGTRAP);
  }
  size_t rows = 0;
  target.addresses.for_each_row([&](ByteRange row) {
    const ByteRange pages = protect_pages_of(row);
    if (ban() != Ban::reads) {
      snapshot_.add(pages.empty() ? row : ByteRange{row.begin, pages.begin});
      if (!pages.empty()) snapshot_.add({pages.end, row.end});
    }
    if (rows == 0) add_tripwires(row, pages);
    return ++rows < kMaxRowsWatched;
  });
}

void Watch::disarm() {
  if (!std::exchange(armed_, false)) return;
  const bool has_all_pages = remove_zones(id) == std::exchange(protected_bytes_, 0);
  const bool has_all_tripwires = remove_tripwires(id);
  // What the host has written it may read, and arming again would forget which bytes those are.
  if (ban() == Ban::reads && !(has_all_pages && has_all_tripwires)) spent = true;
}

std::optional<uintptr_t> Watch::take_change() {
  const Snapshot before = std::exchange(snapshot_, {});
  return spent ? std::nullopt : before.first_change();
}

}  // namespace clvet::guard
