#include "layer/host/poison.hpp"

#include <cstring>

namespace clvet::host {
namespace {

constexpr size_t kWordSize = sizeof kPoisonWord;

size_t first_word_of(const std::byte* bytes) { return -reinterpret_cast<uintptr_t>(bytes) % kWordSize; }

}  // namespace

void poison(std::span<std::byte> bytes) {
  std::byte* const data = bytes.data();
  for (size_t at = first_word_of(data), size = bytes.size(); at + kWordSize <= size; at += kWordSize) {
    std::memcpy(data + at, &kPoisonWord, kWordSize);
  }
}

std::vector<ByteRange> find_poisoned(std::span<const std::byte> bytes, uint64_t shortest) {
  std::vector<ByteRange> runs;
  const std::byte* const data = bytes.data();
  const size_t size = bytes.size();
  for (size_t at = first_word_of(data); at + kWordSize <= size; at += kWordSize) {
    const size_t begin = at;
    while (at + kWordSize <= size && std::memcmp(data + at, &kPoisonWord, kWordSize) == 0) at += kWordSize;
    if (at > begin && at - begin >= shortest) runs.push_back({begin, at});
  }
  return runs;
}

}  // namespace clvet::host
