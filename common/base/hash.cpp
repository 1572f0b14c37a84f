#include "common/base/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clvet {

uint64_t content_hash(std::string_view bytes, uint64_t seed) { return XXH64(bytes.data(), bytes.size(), seed); }

uint64_t bulk_hash(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace clvet
