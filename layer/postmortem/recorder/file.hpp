// The recorder's file, mapped into memory. The kernel keeps what is stored there however the process ends.
#pragma once

#include <array>
#include <atomic>
#include <string>

#include "common/formats/recorder_format.hpp"

namespace clvet::recorder {

struct File {
  Header header;
  alignas(64) std::array<CallEntry, kCallsShown + 256> calls;  // the spare slots are for calls that stay in progress
  std::array<CommandEntry, 1024> commands;
  std::array<ObjectEntry, 8192> objects;
  std::array<char, 1 << 20> notes;
};

/// Never null once the layer has started.
constinit inline File* file = nullptr;

/// Starts a new recording beside the log, or in memory alone when there can be no file.
void open_file();
void remove_file();

/// For a fault at this address, which happens when the file is truncated or its disk fills up: goes on in memory.
/// Async-signal-safe.
bool rescue_file(const void* address);

/// Ticks since the recording began; never 0.
uint64_t now();

/// Makes an entry visible to a reader, or withdraws it. A process can die between any two stores.
inline void publish(uint64_t& field, uint64_t value) {
  std::atomic_ref(field).store(value, std::memory_order_release);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

}  // namespace clvet::recorder
