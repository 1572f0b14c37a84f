// These functions tell what the application's addresses belong to. They may be called with the state locked.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/base/byte_range.hpp"

namespace clvet::host {

struct Block {
  enum class Kind : uint8_t {
    heap,    // It came from malloc, new or their kin, and has the size that was asked for.
    global,  // It is a variable in a symbol table.
    stack,   // It is the calling thread's whole stack, not one variable.
  };

  /// Counts the bytes from `address` to the block's end. An object there cannot be larger, but may well be smaller.
  uint64_t room_after(const void* address) const { return bytes.end - reinterpret_cast<uintptr_t>(address); }

  /// Gives a text such as "a heap block of 4096 bytes" or "the global variable 'table' of 64 bytes".
  std::string describe() const;

  Kind kind = Kind::heap;
  ByteRange bytes;     // These are addresses.
  bool freed = false;  // The application has freed this heap block lately.
};

/// Finds the block that holds this byte. It makes no system call for heap and stack addresses.
std::optional<Block> find_block(const void* address);

/// Counts the bytes at `address` that come before the first inaccessible page. It costs a system call.
uint64_t mapped_length(const void* address, uint64_t size);

}  // namespace clvet::host
