// These functions hash bytes and machine words.
#pragma once

#include <cstdint>
#include <string_view>

namespace clvet {

/// The keys of findings are made with this hash, so its values must never change.
uint64_t content_hash(std::string_view bytes, uint64_t seed = 0);

/// This is several times faster on large inputs. Recorded results hold its values, so they must never change either.
uint64_t bulk_hash(std::string_view bytes, uint64_t seed = 0);

/// Hashes to `bits` bits by Fibonacci's method. It suits aligned addresses, whose low bits alone would collide.
constexpr uint64_t hash_word(uint64_t word, unsigned bits = 32) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return word * kGoldenRatio >> (64 - bits);
}

}  // namespace clvet
