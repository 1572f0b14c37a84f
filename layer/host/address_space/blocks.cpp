#include "layer/host/address_space/blocks.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "layer/host/address_space/heap_map.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/host/address_space/stack.hpp"
#include "layer/runtime/modules.hpp"

namespace clvet::host {

std::string Block::describe() const {
  if (kind == Kind::heap) return fmt::format("a heap block of {}", counted(bytes.size(), "byte"));
  if (kind == Kind::stack) return "this thread's stack";
  return fmt::format("the global variable '{}' of {}", name_of_global(bytes.begin), counted(bytes.size(), "byte"));
}

std::optional<Block> find_block(const void* address) {
  const auto number = reinterpret_cast<uintptr_t>(address);
  if (const ByteRange stack = own_stack(); stack.contains(number)) return Block{Block::Kind::stack, stack};
  if (const auto entry = heap_map.find(number)) {
    return Block{Block::Kind::heap, entry->bytes, entry->status == HeapMap::Status::freed};
  }
  const auto global = find_global(number);
  if (!global) return std::nullopt;
  return Block{Block::Kind::global, *global};
}

uint64_t mapped_length(const void* address, uint64_t size) {
  return accessible_length(ByteRange::sized(reinterpret_cast<uintptr_t>(address), size));
}

}  // namespace clvet::host
