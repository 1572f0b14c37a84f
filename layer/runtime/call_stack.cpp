#include "layer/runtime/call_stack.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <tsl/robin_map.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "common/base/errno_kept.hpp"
#include "common/base/forever.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/stack_cache.hpp"

namespace clvet {
namespace {

constexpr uintptr_t kInternedFrameBit = uintptr_t{1} << (8 * sizeof(uintptr_t) - 1);
constexpr size_t kMaxProvidedFrames = 24;

struct InternedStack {
  uint64_t hash;
  std::span<const uintptr_t> addresses;
};

// Chunks never move and entries never change, so readers need no lock.
constexpr size_t kStacksPerChunk = 4096;
constinit std::array<std::atomic<InternedStack*>, 1024> stack_chunks{};
constinit std::array<std::atomic<StackId>, 4096> recent_stacks{};
constinit std::array<std::atomic<StackId>, 4096> recent_callers{};

struct StackTables {
  ForkSafeMutex mutex{LockRank::leaf};
  tsl::robin_map<uint64_t, StackId> stack_by_hash;
  std::vector<Frame> frames;
  std::vector<std::string> regions{""};
  tsl::robin_map<std::string, RegionId> region_by_name{{"", 0}};
};

StackTables& stack_tables() {
  static Forever<StackTables> tables;
  return *tables;
}

using Unwinder = int (*)(void**, int);
constinit std::atomic<Unwinder> unwinder{backtrace};

InternedStack& stack_entry(StackId stack) {
  return stack_chunks[stack / kStacksPerChunk].load(std::memory_order_acquire)[stack % kStacksPerChunk];
}

StackId find_or_add_stack(uint64_t hash, std::span<const uintptr_t> addresses) {
  StackTables& tables = stack_tables();
  const std::lock_guard lock(tables.mutex);
  if (const auto found = tables.stack_by_hash.find(hash); found != tables.stack_by_hash.end()) return found->second;

  const auto stack = static_cast<StackId>(tables.stack_by_hash.size() + 1);
  if (stack / kStacksPerChunk >= stack_chunks.size()) return 0;
  auto& chunk = stack_chunks[stack / kStacksPerChunk];
  if (chunk.load() == nullptr) chunk = new InternedStack[kStacksPerChunk];
  auto* copy = new uintptr_t[addresses.size()];
  std::ranges::copy(addresses, copy);
  stack_entry(stack) = {hash, {copy, addresses.size()}};
  tables.stack_by_hash.emplace(hash, stack);
  return stack;
}

}  // namespace

void load_unwinder() {
  // The library is opened locally, because libunwind also defines the C++ runtime's unwinding functions.
  void* module = dlopen(private_file("libclvet-unwind.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = module != nullptr ? dlsym(module, "clvet_unwinder") : nullptr;
  if (function != nullptr) {
    unwinder = reinterpret_cast<Unwinder (*)()>(function)();
  } else {
    dlerror();  // the application may ask for its own error next
  }
}

size_t unwind(std::span<uintptr_t> addresses) {
  const auto function = unwinder.load(std::memory_order_relaxed);
  return std::max(0, function(reinterpret_cast<void**>(addresses.data()), static_cast<int>(addresses.size())));
}

StackId intern_stack(std::span<const uintptr_t> addresses) {
  if (addresses.empty()) return 0;
  const uint64_t hash = XXH3_64bits(addresses.data(), addresses.size_bytes());
  std::atomic<StackId>& recent = recent_stacks[hash % recent_stacks.size()];
  StackId stack = recent.load(std::memory_order_acquire);
  if (stack != 0 && stack_entry(stack).hash == hash) return stack;
  stack = find_or_add_stack(hash, addresses);
  recent.store(stack, std::memory_order_release);
  return stack;
}

std::span<const uintptr_t> addresses_of(StackId stack) {
  return stack == 0 ? std::span<const uintptr_t>{} : stack_entry(stack).addresses;
}

StackId unwind_from(const Caller& caller) {
  // The native frames below an interpreter are its own, and are many.
  constexpr size_t kDepthAboveInterpreter = 48;
  const ErrnoKept errno_kept;
  std::array<uintptr_t, kMaxStackDepth> addresses;
  const std::span room = std::span(addresses).first(has_frame_provider() ? kDepthAboveInterpreter : kMaxStackDepth);
  const std::span all = room.first(unwind(room));
  const auto first = std::ranges::find(all, reinterpret_cast<uintptr_t>(caller.address));
  if (caller.address == nullptr || first == all.end()) return intern_stack(all);
  const StackId stack = intern_stack({first, all.end()});
  offer_stack(caller, stack);
  return stack;
}

StackId with_provided_frames(StackId native) {
  const ErrnoKept errno_kept;
  std::array<uintptr_t, kMaxStackDepth + kMaxProvidedFrames> addresses;
  size_t depth = std::ranges::copy(addresses_of(native), addresses.begin()).out - addresses.begin();
  depth += frame_provider.load(std::memory_order_relaxed)(std::span(addresses).subspan(depth, kMaxProvidedFrames));
  return intern_stack(std::span(addresses).first(depth));
}

CallStack capture_call_stack(CallId call) { return {stack_from({}), current_region(), call}; }

CallStack stack_of_caller(CallId call, const Caller& caller) {
  const auto address = reinterpret_cast<uintptr_t>(caller.address);
  std::atomic<StackId>& recent = recent_callers[address % recent_callers.size()];
  StackId stack = recent.load(std::memory_order_acquire);
  if (stack == 0 || stack_entry(stack).addresses[0] != address) {
    stack = intern_stack({&address, 1});
    recent.store(stack, std::memory_order_release);
  }
  return {stack, current_region(), call};
}

uintptr_t intern_frame(Frame frame) {
  StackTables& tables = stack_tables();
  const std::lock_guard lock(tables.mutex);
  tables.frames.push_back(std::move(frame));
  return kInternedFrameBit | (tables.frames.size() - 1);
}

bool is_interned_frame(uintptr_t address) { return (address & kInternedFrameBit) != 0; }

Frame interned_frame(uintptr_t address) {
  StackTables& tables = stack_tables();
  const std::lock_guard lock(tables.mutex);
  const size_t index = address & ~kInternedFrameBit;
  return index < tables.frames.size() ? tables.frames[index] : Frame{};
}

void set_region(std::string_view name) {
  StackTables& tables = stack_tables();
  const std::lock_guard lock(tables.mutex);
  const auto [entry, added] = tables.region_by_name.emplace(name, static_cast<RegionId>(tables.regions.size()));
  if (added) tables.regions.emplace_back(name);
  active_region = entry->second;
}

std::string region_name(RegionId region) {
  StackTables& tables = stack_tables();
  const std::lock_guard lock(tables.mutex);
  return tables.regions[region];
}

}  // namespace clvet
