#include "layer/host/guard/watchpoints.hpp"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>
#include <utility>

#include "common/base/files.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/resolved_addresses.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::guard {

// Other processors trap before the access, and would have to be stepped over it.
#if defined(__x86_64__) && defined(PERF_ATTR_SIZE_VER7)

namespace {

constexpr size_t kDebugRegisters = 4;
// Each watchpoint costs tens of microseconds. Sampling them in a long run loses little, since loops repeat mistakes.
constexpr uint64_t kWatchpointsBeforeSampling = 10'000;
constexpr uint64_t kSamplingPeriod = 31;
constexpr int kTrapOfPerfEvent = 6;  // Older headers lack TRAP_PERF.
constexpr uint64_t kOwnTrap = uint64_t{0xc1e7} << 48;

/// Mapping a breakpoint's ring keeps it alive without a descriptor, which the application could see or close.
using Breakpoint = perf_event_mmap_page*;

struct Watchpoint {
  size_t registers() const { return (trap != nullptr) + (writes != nullptr); }

  RangeId range;  // It is 0 in a free slot.
  uint64_t serial;
  ByteRange bytes;
  ByteRange word;
  Forbidden forbidden;
  bool is_optional;
  uint64_t value;
  Breakpoint trap;    // It is null once it has been hit.
  Breakpoint writes;  // This only counts, because a trap does not say whether it was a read.
};

constinit std::array<Watchpoint, kDebugRegisters> watchpoints{};
constinit uint64_t watchpoints_requested = 0;

size_t ring_size() { return 2 * host::page_size(); }

/// A debugger needs the registers and would stop at each trap, and a system call filter may kill for asking.
bool may_use_debug_registers() {
  static const bool may = [] {
    const std::string status = read_whole_file("/proc/self/status").value_or("");
    return status.find("TracerPid:\t0\n") != std::string::npos && status.find("Seccomp:\t0\n") != std::string::npos;
  }();
  return may;
}

Breakpoint set_breakpoint(ByteRange word, uint32_t type, uint64_t trap_data) {
  perf_event_attr attributes{.type = PERF_TYPE_BREAKPOINT, .size = sizeof attributes};
  attributes.sample_period = 1;
  attributes.bp_type = type;
  attributes.bp_addr = word.begin;
  attributes.bp_len = word.size();
  attributes.exclude_kernel = attributes.exclude_hv = attributes.remove_on_exec = 1;
  attributes.sigtrap = trap_data != 0;
  attributes.sig_data = trap_data;
  const Descriptor event(static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  void* ring = event ? host::next_libc().mmap(nullptr, ring_size(), PROT_READ, MAP_SHARED, *event, 0) : MAP_FAILED;
  return ring != MAP_FAILED ? static_cast<Breakpoint>(ring) : nullptr;
}

void clear_breakpoints(Watchpoint& point) {
  for (Breakpoint* breakpoint : {&point.trap, &point.writes}) {
    if (*breakpoint != nullptr) host::next_libc().munmap(std::exchange(*breakpoint, nullptr), ring_size());
  }
}

void free_slot(Watchpoint& point) {
  clear_breakpoints(point);
  point = {};
}

/// Returns null when no slot is free and none may be evicted.
Watchpoint* find_room(size_t registers, bool may_evict) {
  const auto worth = [](const Watchpoint& point) {
    return std::tuple(point.range == 0, !point.is_optional, point.serial);
  };
  for (;;) {
    size_t used = 0;
    for (const Watchpoint& point : watchpoints) used += point.registers();
    const auto empty = std::ranges::find(watchpoints, RangeId{0}, &Watchpoint::range);
    if (empty != watchpoints.end() && used + registers <= kDebugRegisters) return &*empty;
    if (!may_evict) return nullptr;
    free_slot(*std::ranges::min_element(watchpoints, {}, worth));
  }
}

/// Gives the widest word that a register can cover there, or nothing when the bytes are too few.
ByteRange word_at(ByteRange bytes, Word which) {
  if (which == Word::second) bytes.begin = word_at(bytes, Word::first).end;
  if (which == Word::middle) bytes.begin += bytes.size() / 2;
  if (bytes.empty()) return {};
  const uintptr_t edge = which == Word::last ? bytes.end : bytes.begin;
  uint64_t size = sizeof(uint64_t);
  while (size > bytes.size() || edge % size != 0) size /= 2;
  return ByteRange::sized(which == Word::last ? edge - size : edge, size);
}

/// A blocked trap would wait for the application's sigwait, or on older kernels end the process.
bool takes_traps() {
  sigset_t blocked;
  return pthread_sigmask(SIG_BLOCK, nullptr, &blocked) == 0 && sigismember(&blocked, SIGTRAP) == 0;
}

std::optional<uint64_t> value_of(ByteRange word) {
  uint64_t value = 0;
  return try_read(&value, reinterpret_cast<const void*>(word.begin), word.size()) ? std::optional(value) : std::nullopt;
}

/// The C library's string functions read whole vectors, which may reach past a neighbour's end.
bool may_be_overread(const Watchpoint& point, const ucontext_t& context) {
  const greg_t* registers = context.uc_mcontext.gregs;
  return resolved_addresses.libc.contains(registers[REG_RIP]) && !point.bytes.contains(registers[REG_RDI]) &&
         !point.bytes.contains(registers[REG_RSI]);
}

void handle_hit(Watchpoint& point, const ucontext_t& context) {
  const bool was_written =
      value_of(point.word) != point.value || (point.writes != nullptr && point.writes->data_head != 0);
  if (!was_written && (point.forbidden == Forbidden::writes || is_exempt() || may_be_overread(point, context))) return;
  clear_breakpoints(point);
  const CpuAccess access = was_written ? CpuAccess::write : CpuAccess::read;
  TrappedAccess* trapped = forbids(point.forbidden, access) && !is_exempt()
                               ? add_trapped_access(point.range, point.word.begin, access)
                               : nullptr;
  if (trapped == nullptr) return;
  trapped->stack.capture();
  --trapped->stack.addresses[0];  // The trap comes after the instruction.
}

}  // namespace

void add_watchpoint(RangeId range, ByteRange bytes, Word which, Forbidden forbidden) {
  const ByteRange word = word_at(bytes, which);
  if (word.empty() || !may_use_debug_registers() || !takes_traps()) return;
  const auto value = value_of(word);  // A guard page gives none, and needs no watchpoint.
  const HandlerLock lock;
  const auto covers_it = [&](const Watchpoint& point) { return point.range == range && point.word.contains(word); };
  if (!value || std::ranges::any_of(watchpoints, covers_it)) return;
  if (++watchpoints_requested > kWatchpointsBeforeSampling && watchpoints_requested % kSamplingPeriod != 0) return;
  const bool is_optional = which >= Word::second;
  Watchpoint* slot = find_room(forbidden == Forbidden::reads ? 2 : 1, !is_optional);
  if (slot == nullptr) return;
  Watchpoint& point = *slot = {range, watchpoints_requested, bytes, word, forbidden, is_optional, *value};
  if (forbidden == Forbidden::reads) point.writes = set_breakpoint(word, HW_BREAKPOINT_W, 0);
  point.trap = set_breakpoint(word, forbidden == Forbidden::writes ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW,
                              kOwnTrap | point.serial);
  if (point.trap == nullptr || (forbidden == Forbidden::reads && point.writes == nullptr)) free_slot(point);
}

bool remove_watchpoints(RangeId range) {
  const HandlerLock lock;
  bool intact = true;
  for (Watchpoint& point : watchpoints) {
    if (point.range != range) continue;
    intact &= point.trap != nullptr;
    free_slot(point);
  }
  return intact;
}

void forget_watchpoints() { watchpoints = {}; }

bool handle_trap(const siginfo_t& info, const ucontext_t& context) {
  uint64_t data = 0;  // glibc does not name si_perf_data, which follows the address.
  std::memcpy(&data, &info.si_addr_lsb, sizeof data);
  if (info.si_code != kTrapOfPerfEvent || (data & kOwnTrap) != kOwnTrap) return false;
  if (HandlerLock::is_held_by_this_thread()) return true;
  const HandlerLock lock;
  for (Watchpoint& point : watchpoints) {
    if (point.trap != nullptr && (kOwnTrap | point.serial) == data) handle_hit(point, context);
  }
  return true;
}

#else

void add_watchpoint(RangeId, ByteRange, Word, Forbidden) {}
bool remove_watchpoints(RangeId) { return true; }
void forget_watchpoints() {}
bool handle_trap(const siginfo_t&, const ucontext_t&) { return false; }

#endif

}  // namespace clvet::guard
