#include "layer/host/unwritten.hpp"

#include <cstring>

namespace clvet::host {
namespace {

constexpr size_t kWordSize = sizeof kUnwrittenWord;

size_t first_word_of(const std::byte* bytes) { return -reinterpret_cast<uintptr_t>(bytes) % kWordSize; }

}  // namespace

void mark_unwritten(std::span<std::byte> bytes) {
  std::byte* const data = bytes.data();
  for (size_t at = first_word_of(data), size = bytes.size(); at + kWordSize <= size; at += kWordSize) {
    std::memcpy(data + at, &kUnwrittenWord, kWordSize);
  }
}

std::vector<ByteRange> find_unwritten(std::span<const std::byte> bytes, uint64_t shortest) {
  std::vector<ByteRange> runs;
  const std::byte* const data = bytes.data();
  const size_t size = bytes.size();
  for (size_t at = first_word_of(data); at + kWordSize <= size; at += kWordSize) {
    const size_t begin = at;
    while (at + kWordSize <= size && std::memcmp(data + at, &kUnwrittenWord, kWordSize) == 0) at += kWordSize;
    if (at > begin && at - begin >= shortest) runs.push_back({begin, at});
  }
  return runs;
}

}  // namespace clvet::host
