// The recorder's file is mapped into memory, so that the kernel keeps what is stored there however the process ends.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <string>

#include "common/formats/recorder_format.hpp"

namespace clvet::recorder {

struct File {
  Header header;
  alignas(64) std::array<CallEntry, kCallsShown + 256> calls;  // The spare slots are for calls that stay in progress.
  std::array<CommandEntry, 1024> commands;
  std::array<ObjectEntry, 8192> objects;
  std::array<char, 1 << 20> notes;
};

/// It is never null once the layer has started.
constinit inline File* file = nullptr;

/// Starts a new recording beside the log, or in memory alone when there can be no file.
void open_file();
void remove_file();

/// This signal filter moves the recording into memory when a store faults because the file was truncated or its disk is
/// full. It is async-signal-safe.
bool rescue_file(const siginfo_t& info, const ucontext_t& context);

/// The processor's counter costs a third of the system's clock.
inline uint64_t read_ticks() {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return std::chrono::steady_clock::now().time_since_epoch().count();
#endif
}

constinit inline uint64_t first_tick = 0;
constinit inline std::atomic<uint64_t> next_calibration{0};

/// Works out how long a tick is.
[[gnu::noinline]] void calibrate(uint64_t ticks);

/// Counts the ticks since the recording began. It never gives 0, which marks an unset time.
inline uint64_t now() { return std::max<int64_t>(1, static_cast<int64_t>(read_ticks() - first_tick)); }

/// Makes an entry visible to a reader, or withdraws it. A process can die between any two stores.
inline void store_ordered(uint64_t& field, uint64_t value) {
  std::atomic_ref(field).store(value, std::memory_order_release);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

}  // namespace clvet::recorder
