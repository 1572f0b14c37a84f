// What the application's addresses belong to. These functions may be called with the state locked.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/base/byte_range.hpp"

namespace clvet::host {

struct Block {
  enum class Kind : uint8_t {
    heap,    // from malloc, new or one of their kin, with the size that was asked for
    global,  // a variable in a symbol table
    stack,   // the calling thread's; not one variable
  };

  /// The bytes from `address` to the block's end. No object at `address` can be larger, but it may well be smaller.
  uint64_t room_after(const void* address) const { return bytes.end - reinterpret_cast<uintptr_t>(address); }

  /// Such as "a heap block of 4096 bytes" or "the global variable 'table' of 64 bytes".
  std::string describe() const;

  Kind kind = Kind::heap;
  ByteRange bytes;     // addresses
  bool freed = false;  // a heap block that the application has freed lately
};

/// The block that holds this byte, if clvet knows of one. It makes no system call for heap and stack addresses.
std::optional<Block> find_block(const void* address);

/// How many of the `size` bytes at `address` come before the first page that cannot be accessed. Costs a system call.
uint64_t mapped_length(const void* address, uint64_t size);

}  // namespace clvet::host
