#include "checks/host_memory/host_range.hpp"
#include "common/base/text.hpp"
#include "layer/host/address_space/heap_blocks.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/host/address_space/stack.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks::host_ptr_suspicious {
namespace {

using host::Block;

constexpr uintptr_t kLowestPointer = 0x10000;
constexpr uintptr_t kHighestPointer = uintptr_t{1} << 48;
constexpr uint64_t kSmallestUsableSize = 24;  // glibc gives no block less.

/// A range cannot be one variable if it leaves the block or frame that it starts in.
bool overruns(const HostRange& range, const Block& home) {
  if (home.kind != Block::Kind::stack) return range.size > home.room_after(range.pointer);
  const auto frame = host::find_stack_place(range.address()).frame;
  return frame && range.bytes().end > frame->slot;
}

/// Without the allocator's hooks, glibc's header gives a block's size to within its rounding.
bool looks_like_block_for(const HostRange& range, uintptr_t value) {
  if (host::sees_heap() || value % 16 != 0) return false;
  if (range.size <= kSmallestUsableSize && range.use != HostRange::Use::source) return false;
  const uint64_t slack = range.size < 32 * host::page_size() ? kSmallestUsableSize : host::page_size();
  return range.size != sizeof value && host::usable_size_by_header(value) - range.size <= slack;
}

/// Describes what the stored pointer points to, if the call was evidently meant for that memory.
std::optional<std::string> meant_memory(const HostRange& range, const Block& home, uintptr_t value) {
  const auto* pointer = reinterpret_cast<const void*>(value);
  const auto meant = host::find_block(pointer);
  if (!meant) {
    const bool is_likely = home.kind != Block::Kind::heap && looks_like_block_for(range, value);
    return is_likely ? std::optional<std::string>("a heap block of that size") : std::nullopt;
  }
  if (meant->freed || meant->room_after(pointer) < range.size) return std::nullopt;
  // A variable that is about to be filled holds leftovers, which are often pointers to something.
  const bool may_be_leftover = range.use != HostRange::Use::source && range.size == sizeof value;
  const bool fits_exactly = meant->kind != Block::Kind::stack && meant->bytes == ByteRange::sized(value, range.size);
  if (fits_exactly && !may_be_leftover && home.kind != Block::Kind::heap) return meant->describe();
  return overruns(range, home) ? std::optional(meant->describe()) : std::nullopt;
}

void check_pointee(const HostRange& range, const State&, Findings& out) {
  if (range.address() % alignof(void*) != 0) return;
  const auto home = host::find_block(range.pointer);
  if (!home || home->freed || home->room_after(range.pointer) < sizeof(void*)) return;
  if (home->kind == Block::Kind::heap && !overruns(range, *home)) return;

  const auto value = try_read<uintptr_t>(range.pointer).value_or(0);
  if (value < kLowestPointer || value >= kHighestPointer) return;
  const auto meant = meant_memory(range, *home, value);
  if (!meant) return;
  out.add("{} is given the address of a pointer, where the memory that it points to was probably meant", range.call)
      .detail("the call {} {}, and the first {} there hold a pointer to {}", range.verb(), counted(range.size, "byte"),
              sizeof value, *meant)
      .advise("pass the pointer itself: 'p' or 'v.data()', not '&p' or '&v'");
}

}  // namespace

void listen(Listener& listener) { listen_to_host_ranges<check_pointee>(listener); }

}  // namespace clvet::checks::host_ptr_suspicious
