#include "layer/host/guard/byte_snapshot.hpp"

#include <algorithm>
#include <cstring>

#include "layer/runtime/safe_memory.hpp"

namespace clvet::guard {
namespace {

constexpr uint64_t kLongestPiece = 256 << 10;

/// The result is empty when any of the bytes cannot be read.
std::vector<std::byte> copy_of(ByteRange addresses) {
  std::vector<std::byte> bytes(addresses.size());
  if (!bytes.empty() && !try_read(bytes.data(), reinterpret_cast<const void*>(addresses.begin), bytes.size())) {
    bytes.clear();
  }
  return bytes;
}

}  // namespace

void ByteSnapshot::add(ByteRange addresses) {
  if (addresses.size() > 2 * kLongestPiece) {
    add(ByteRange::sized(addresses.begin, kLongestPiece));
    add({addresses.end - kLongestPiece, addresses.end});
  } else if (!addresses.empty()) {
    pieces_.push_back({addresses.begin, copy_of(addresses)});
  }
}

std::optional<uintptr_t> ByteSnapshot::first_change(ByteRange within) const {
  for (const Piece& piece : pieces_) {
    const ByteRange compared = within.intersect(ByteRange::sized(piece.begin, piece.bytes.size()));
    const std::vector<std::byte> now = copy_of(compared);
    if (now.empty()) continue;
    const std::byte* before = &piece.bytes[compared.begin - piece.begin];
    if (std::memcmp(now.data(), before, now.size()) == 0) continue;
    return compared.begin + (std::mismatch(now.begin(), now.end(), before).first - now.begin());
  }
  return std::nullopt;
}

}  // namespace clvet::guard
