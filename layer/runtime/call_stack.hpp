// Captures the application's call stacks. They are interned, so remembering one costs four bytes.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/api/calls.hpp"
#include "common/formats/record.hpp"

namespace clvet {

using StackId = uint32_t;   // 0 is the empty stack
using RegionId = uint32_t;  // 0 is no region

struct CallStack {
  StackId id = 0;
  RegionId region = 0;
  CallId call = CallId::none;

  bool known() const { return id != 0 || call != CallId::none; }

  friend bool operator==(const CallStack&, const CallStack&) = default;
};

/// Describes how an entry point was called.
struct Caller {
  const void* address = nullptr;        // that it returns to
  const void* stack_pointer = nullptr;  // before the call
  bool is_application = false;          // rather than a loader
};

/// Use this only in the entry point itself.
#define CLVET_CALLER(is_application) \
  clvet::Caller { __builtin_return_address(0), __builtin_dwarf_cfa(), is_application }

/// The frames of a SYCL runtime alone can be forty.
inline constexpr size_t kMaxStackDepth = 96;

/// Loads the fast unwinder. Until then, and without it, libc's is used.
void load_unwinder();

/// Fills `addresses` with the calling thread's return addresses, and gives their number.
size_t unwind(std::span<uintptr_t> addresses);

StackId intern_stack(std::span<const uintptr_t> addresses);

/// Takes no lock, so a signal handler may call it.
std::span<const uintptr_t> addresses_of(StackId stack);

/// Returns the calling thread's whole stack, with the current region.
CallStack capture_call_stack(CallId call);

/// Returns the native frames from the caller on, and offers them to the cache.
[[gnu::noinline]] StackId unwind_from(const Caller& caller);

/// Returns the caller's frame alone.
CallStack stack_of_caller(CallId call, const Caller& caller);

/// A frame provider writes an interpreter's frames, innermost first, as values from intern_frame(). They follow the
/// native frames that lie above the interpreter. It runs at each capture and returns how many it wrote.
using FrameProvider = size_t (*)(std::span<uintptr_t> frames);
constinit inline std::atomic<FrameProvider> frame_provider{nullptr};

inline bool has_frame_provider() { return frame_provider.load(std::memory_order_relaxed) != nullptr; }

/// Appends the provider's frames to a native stack of the calling thread.
[[gnu::noinline]] StackId with_provided_frames(StackId native);

/// Returns a stand-in address for a frame that is not native code. Each call makes a new one, so callers cache them.
uintptr_t intern_frame(Frame frame);
bool is_interned_frame(uintptr_t address);
Frame interned_frame(uintptr_t address);

/// Names what the whole process is doing from now on, such as the current test. An empty name ends the region.
void set_region(std::string_view name);
std::string region_name(RegionId region);

constinit inline std::atomic<RegionId> active_region{0};

inline RegionId current_region() { return active_region.load(std::memory_order_relaxed); }

}  // namespace clvet
