#include "layer/host/guard/tripwires.hpp"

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
#include "layer/host/pages.hpp"
#include "layer/postmortem/crash/landmarks.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::guard {

// Other processors trap before the access, and would have to be stepped over it.
#if defined(__x86_64__) && defined(PERF_ATTR_SIZE_VER7)

namespace {

constexpr size_t kDebugRegisters = 4;
// Each costs tens of microseconds. In a long run, loops repeat their mistakes.
constexpr uint64_t kTripwiresBeforeSampling = 10'000;
constexpr uint64_t kSamplingPeriod = 31;
constexpr int kTrapOfPerfEvent = 6;  // TRAP_PERF
constexpr uint64_t kOwnTrap = uint64_t{0xc1e7} << 48;

/// The mapping of a breakpoint's ring, which keeps it alive without a descriptor.
using Breakpoint = perf_event_mmap_page*;

struct Tripwire {
  size_t registers() const { return (trap != nullptr) + (writes != nullptr); }

  WatchId watch;  // 0 in a free slot
  uint64_t serial;
  ByteRange bytes;
  ByteRange word;
  Ban ban;
  bool is_spare;
  uint64_t value;
  Breakpoint trap;    // null once it has been set off
  Breakpoint writes;  // only counts, because a trap does not say whether it was a read
};

constinit std::array<Tripwire, kDebugRegisters> tripwires{};
constinit uint64_t tripwires_asked = 0;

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

void clear_breakpoints(Tripwire& wire) {
  for (Breakpoint* breakpoint : {&wire.trap, &wire.writes}) {
    if (*breakpoint != nullptr) host::next_libc().munmap(std::exchange(*breakpoint, nullptr), ring_size());
  }
}

void free_slot(Tripwire& wire) {
  clear_breakpoints(wire);
  wire = {};
}

/// Null when there is none, and none may be made.
Tripwire* find_room(size_t registers, bool may_evict) {
  const auto worth = [](const Tripwire& wire) { return std::tuple(wire.watch == 0, !wire.is_spare, wire.serial); };
  for (;;) {
    size_t used = 0;
    for (const Tripwire& wire : tripwires) used += wire.registers();
    const auto empty = std::ranges::find(tripwires, WatchId{0}, &Tripwire::watch);
    if (empty != tripwires.end() && used + registers <= kDebugRegisters) return &*empty;
    if (!may_evict) return nullptr;
    free_slot(*std::ranges::min_element(tripwires, {}, worth));
  }
}

/// The widest that a register can cover. Empty when the bytes are too few to have that word.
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
bool may_be_overread(const Tripwire& wire, const ucontext_t& context) {
  const greg_t* registers = context.uc_mcontext.gregs;
  return crash::landmarks.libc.contains(registers[REG_RIP]) && !wire.bytes.contains(registers[REG_RDI]) &&
         !wire.bytes.contains(registers[REG_RSI]);
}

void set_off(Tripwire& wire, const ucontext_t& context) {
  const bool was_written = value_of(wire.word) != wire.value || (wire.writes != nullptr && wire.writes->data_head != 0);
  if (!was_written && (wire.ban == Ban::writes || is_exempt() || may_be_overread(wire, context))) return;
  clear_breakpoints(wire);
  const Touch touch = was_written ? Touch::write : Touch::read;
  Trip* trip = forbids(wire.ban, touch) && !is_exempt() ? add_trip(wire.watch, wire.word.begin, touch) : nullptr;
  if (trip == nullptr) return;
  trip->stack.capture();
  --trip->stack.addresses[0];  // the trap comes after the instruction
}

}  // namespace

void add_tripwire(WatchId watch, ByteRange bytes, Word which, Ban ban) {
  const ByteRange word = word_at(bytes, which);
  if (word.empty() || !may_use_debug_registers() || !takes_traps()) return;
  const auto value = value_of(word);  // none on a protected page
  const HandlerLock lock;
  const auto covers_it = [&](const Tripwire& wire) { return wire.watch == watch && wire.word.contains(word); };
  if (!value || std::ranges::any_of(tripwires, covers_it)) return;
  if (++tripwires_asked > kTripwiresBeforeSampling && tripwires_asked % kSamplingPeriod != 0) return;
  const bool is_spare = which >= Word::second;
  Tripwire* slot = find_room(ban == Ban::reads ? 2 : 1, !is_spare);
  if (slot == nullptr) return;
  Tripwire& wire = *slot = {watch, tripwires_asked, bytes, word, ban, is_spare, *value};
  if (ban == Ban::reads) wire.writes = set_breakpoint(word, HW_BREAKPOINT_W, 0);
  wire.trap = set_breakpoint(word, ban == Ban::writes ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW, kOwnTrap | wire.serial);
  if (wire.trap == nullptr || (ban == Ban::reads && wire.writes == nullptr)) free_slot(wire);
}

bool remove_tripwires(WatchId watch) {
  const HandlerLock lock;
  bool intact = true;
  for (Tripwire& wire : tripwires) {
    if (wire.watch != watch) continue;
    intact &= wire.trap != nullptr;
    free_slot(wire);
  }
  return intact;
}

void forget_tripwires() { tripwires = {}; }

bool handle_trap(const siginfo_t& info, const ucontext_t& context) {
  uint64_t data = 0;  // si_perf_data, which glibc does not name, follows the address
  std::memcpy(&data, &info.si_addr_lsb, sizeof data);
  if (info.si_code != kTrapOfPerfEvent || (data & kOwnTrap) != kOwnTrap) return false;
  if (HandlerLock::is_held_by_this_thread()) return true;
  const HandlerLock lock;
  for (Tripwire& wire : tripwires) {
    if (wire.trap != nullptr && (kOwnTrap | wire.serial) == data) set_off(wire, context);
  }
  return true;
}

#else

void add_tripwire(WatchId, ByteRange, Word, Ban) {}
bool remove_tripwires(WatchId) { return true; }
void forget_tripwires() {}
bool handle_trap(const siginfo_t&, const ucontext_t&) { return false; }

#endif

}  // namespace clvet::guard
