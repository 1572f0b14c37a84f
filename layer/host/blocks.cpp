#include "layer/host/blocks.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace clvet::host {

std::string Block::describe() const {
  if (kind == Kind::heap) return fmt::format("a heap block of {} bytes", bytes.size());
  if (kind == Kind::global) return fmt::format("the global variable '{}' of {} bytes", name, bytes.size());
  return "this thread's stack";
}

std::optional<Block> find_block(const void* /*address*/) { return std::nullopt; }

uint64_t mapped_length(const void* address, uint64_t size) {
  const auto page = static_cast<uint64_t>(getpagesize());
  const ByteRange bytes = ByteRange::sized(reinterpret_cast<uintptr_t>(address), size);
  const uint64_t first = bytes.begin / page * page;
  // MS_ASYNC does nothing but fail at a hole.
  const auto mapped_up_to = [&](uint64_t end) {
    return end - first <= INT64_MAX &&
           (msync(reinterpret_cast<void*>(first), end - first, MS_ASYNC) == 0 || errno != ENOMEM);
  };
  if (size == 0 || mapped_up_to(bytes.end)) return size;
  uint64_t good = 0;  // pages
  uint64_t bad = (bytes.end - first - 1) / page + 1;
  while (bad - good > 1) {
    const uint64_t middle = good + (bad - good) / 2;
    (mapped_up_to(first + middle * page) ? good : bad) = middle;
  }
  return good == 0 ? 0 : first + good * page - bytes.begin;
}

}  // namespace clvet::host
