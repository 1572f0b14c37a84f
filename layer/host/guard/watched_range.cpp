#include "layer/host/guard/watched_range.hpp"

#include <utility>

#include "layer/host/address_space/heap_blocks.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/host/address_space/stack.hpp"
#include "layer/host/guard/guard_pages.hpp"
#include "layer/host/guard/watchpoints.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/signal_chain.hpp"

namespace clvet::guard {
namespace {

constexpr size_t kMaxRowsWatched = 64;

ByteRange with_padding_of_block(ByteRange bytes) {
  const auto block = host::find_heap_block(bytes.begin);
  return block == bytes ? host::with_own_padding(bytes) : bytes;
}

}  // namespace

Forbidden forbidden_by(Reason reason) {
  switch (reason) {
    case Reason::upload_source:
    case Reason::read_by_command:
    case Reason::changed_on_host:
    case Reason::read_mapping:
      return Forbidden::writes;
    case Reason::stale_on_host:
    case Reason::discarded:
      return Forbidden::reads;
    default:
      return Forbidden::all;
  }
}

CheckId check_of(Reason reason) {
  if (reason == Reason::svm_unmapped) return CheckId::svm_unmapped_access;
  return reason >= Reason::read_mapping ? CheckId::map_access_violation : CheckId::host_access_in_flight;
}

ByteRange WatchedRange::protect_pages_of(ByteRange row) {
  // A correct program may write there, and only the hooks can let its system calls do so.
  if (forbidden() == Forbidden::reads && !is_preloaded()) {
    note_check_off(check_of(target.restriction.reason), "in part, which needs the library preloaded");
    return {};
  }
  // An object that is never released outlives the frame that its memory lay in.
  if (forbidden() == Forbidden::reads && host::own_stack().overlaps(row)) return {};
  const bool is_whole = target.addresses.contiguous();
  const ByteRange pages = host::pages_within(is_whole ? with_padding_of_block(row).hull(target.own_pages) : row);
  if (pages.empty() || (target.own_pages.empty() && !can_guard_pages(pages)) ||
      !add_guard_pages(id, pages, forbidden()))
    return {};
  protected_bytes_ += pages.size();
  return pages;
}

void WatchedRange::add_watchpoints(ByteRange row, ByteRange protected_pages) const {
  if (protected_pages.contains(row)) return;
  if (target.restriction.reason == Reason::outside_mapping) {
    // Of the bytes around a mapping, only the first past its end is a likely one to be touched.
    if (row.begin >= target.restriction.bytes.end) add_watchpoint(id, row, Word::first, forbidden());
    return;
  }
  if (!protected_pages.contains(row.end - 1)) add_watchpoint(id, row, Word::last, forbidden());
  if (!protected_pages.contains(row.begin)) add_watchpoint(id, row, Word::first, forbidden());
  if (forbidden() != Forbidden::all) return;  // A comparison finds the other writes.
  add_watchpoint(id, row, Word::second, forbidden());
  add_watchpoint(id, row, Word::middle, forbidden());
}

void WatchedRange::arm() {
  armed_ = true;
  if (!is_preloaded()) {
    signals::reinstall_handler(SIGSEGV);
    signals::reinstall_handler(SIGTRAP);
  }
  size_t rows = 0;
  target.addresses.for_each_row([&](ByteRange row) {
    const ByteRange pages = protect_pages_of(row);
    if (forbidden() != Forbidden::reads) {
      snapshot_.add(pages.empty() ? row : ByteRange{row.begin, pages.begin});
      if (!pages.empty()) snapshot_.add({pages.end, row.end});
    }
    if (rows == 0) add_watchpoints(row, pages);
    return ++rows < kMaxRowsWatched;
  });
}

void WatchedRange::disarm() {
  if (!std::exchange(armed_, false)) return;
  const bool has_all_pages = remove_guard_pages(id) == std::exchange(protected_bytes_, 0);
  const bool has_all_watchpoints = remove_watchpoints(id);
  // What the host has written it may read, and arming again would forget which bytes those are.
  if (forbidden() == Forbidden::reads && !(has_all_pages && has_all_watchpoints)) expired = true;
}

std::optional<uintptr_t> WatchedRange::take_change() {
  const ByteSnapshot before = std::exchange(snapshot_, {});
  return expired ? std::nullopt : before.first_change();
}

}  // namespace clvet::guard
