#include "common/stored/contents.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

#include "common/base/hash.hpp"
#include "common/base/numbers.hpp"
#include "common/stored/codec.hpp"

namespace clvet::stored {
namespace {

constexpr uint64_t kLargestElement = uint64_t{1} << 24;
constexpr uint64_t kMostElements = uint64_t{1} << 48;
constexpr uint64_t kBytesInRun = 128;
constexpr uint64_t kLanesInBlock = 128;

std::string_view text_of(std::span<const char> bytes) { return {bytes.data(), bytes.size()}; }

void clear_padding(std::span<char> values, const ElementType& type) {
  const auto clear = [&](uint64_t begin, uint64_t end) {
    for (size_t at = 0; begin < end && at < values.size(); at += type.size) {
      std::memset(&values[at + begin], 0, end - begin);
    }
  };
  uint64_t covered = 0;
  for (const Field& field : type.members) {
    clear(covered, field.offset);
    covered = field.offset + field.lanes * field.lane_size;
  }
  clear(covered, type.size);
}

template <size_t kLaneSize>
double load_lane(const char* lane) {
  if constexpr (kLaneSize == 2) {
    return floating_value({reinterpret_cast<const std::byte*>(lane), kLaneSize});
  } else {
    std::conditional_t<kLaneSize == sizeof(float), float, double> value = 0;
    std::memcpy(&value, lane, kLaneSize);
    return value;
  }
}

/// The weights make a sum notice values that have changed places.
double weight_of(uint64_t place) { return 1 - static_cast<double>(hash_word(place, 8)) / 512; }

/// Adds lanes that lie next to each other, unless one is not finite. Eight sums at once keep the processor busy.
template <size_t kLaneSize>
bool add_finite_block(const char* lanes, double weight, Part& part) {
  constexpr size_t kSums = 8;
  std::array<double, kSums> sums{};
  std::array<double, kSums> magnitudes{};
  for (size_t lane = 0; lane < kLanesInBlock; lane += kSums) {
    for (size_t index = 0; index < kSums; ++index) {
      const double value = load_lane<kLaneSize>(lanes + (lane + index) * kLaneSize);
      sums[index] += value;
      magnitudes[index] += std::abs(value);
    }
  }
  Part block;
  for (size_t index = 0; index < kSums; ++index) {
    block.sum += sums[index] * weight_of(index);
    block.magnitude += magnitudes[index] * weight_of(index);
  }
  if (!std::isfinite(block.magnitude)) return false;
  part.sum += block.sum * weight;
  part.magnitude += block.magnitude * weight;
  return true;
}

template <size_t kLaneSize>
void add_lanes(char* lanes, uint64_t count, double weight, Part& part, Contents& contents) {
  if (count == kLanesInBlock && add_finite_block<kLaneSize>(lanes, weight, part)) return;
  for (uint64_t index = 0; index < count; ++index) {
    char* lane = lanes + index * kLaneSize;
    const double value = load_lane<kLaneSize>(lane) * weight_of(index % 8) * weight;
    if (std::isfinite(value)) {
      part.sum += value;
      part.magnitude += std::abs(value);
    } else if (std::isnan(value)) {
      ++contents.nans;
      std::memset(lane, 0xff, kLaneSize);
    } else {
      ++contents.infinities;
    }
  }
}

template <size_t kLaneSize>
void add_floats(std::span<char> values, const Field& field, Part& part, Contents& contents) {
  const bool is_dense = field.lanes * kLaneSize == contents.type.size;
  const uint64_t stride = is_dense ? kLanesInBlock * kLaneSize : contents.type.size;
  uint64_t place = 0;
  for (size_t at = field.offset; at < values.size(); at += stride) {
    const uint64_t count = is_dense ? std::min(kLanesInBlock, (values.size() - at) / kLaneSize) : field.lanes;
    add_lanes<kLaneSize>(&values[at], count, weight_of(place++), part, contents);
  }
}

template <class Word>
uint64_t unordered_digest_of_words(std::span<const char> values) {
  uint64_t digest = 0;
  for (size_t at = 0; at < values.size(); at += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &values[at], sizeof word);
    const uint64_t product = hash_word(uint64_t{word} + 1, 64);
    const uint64_t mixed = hash_word(product ^ product >> 32, 64);
    digest += mixed ^ mixed >> 29;
  }
  return digest;
}

uint64_t unordered_digest_of(std::span<const char> values, uint64_t size) {
  if (size == 1) return unordered_digest_of_words<uint8_t>(values);
  if (size == 4) return unordered_digest_of_words<uint32_t>(values);
  uint64_t digest = 0;
  for (size_t at = 0; at < values.size(); at += size) digest += bulk_hash(text_of(values.subspan(at, size)));
  return digest;
}

Part summarize_part(std::span<char> values, Contents& contents) {
  Part part;
  clear_padding(values, contents.type);
  for (const Field& field : contents.type.members) {
    if (field.kind != LaneKind::floating) continue;
    if (field.lane_size == 2) add_floats<2>(values, field, part, contents);
    if (field.lane_size == sizeof(float)) add_floats<sizeof(float)>(values, field, part, contents);
    if (field.lane_size == sizeof(double)) add_floats<sizeof(double)>(values, field, part, contents);
  }
  part.digest = bulk_hash(text_of(values));
  return part;
}

// Runs are chosen by their index alone, so a smaller sample is a part of a larger one, in whatever run it was taken.
void take_sample(std::span<const char> values, uint64_t budget, Contents& contents) {
  const uint64_t size = contents.type.size;
  const uint64_t length = std::max<uint64_t>(1, kBytesInRun / size);
  const auto bits = static_cast<unsigned>(std::bit_width((values.size() - 1) / budget));
  const uint64_t end = contents.first + contents.count;
  uint64_t taken = 0;
  for (uint64_t run = contents.first / length; run * length < end; ++run) {
    const uint64_t first = std::max(run * length, contents.first);
    if (first != contents.first && hash_word(run, bits) != 0) continue;
    const uint64_t bytes = (std::min(end, (run + 1) * length) - first) * size;
    taken += bytes;
    if (taken > 2 * budget) return;
    contents.sample.push_back({first, std::string(&values[(first - contents.first) * size], bytes)});
  }
}

}  // namespace

bool ElementType::is_valid() const {
  if (size == 0 || size > kLargestElement || members.empty()) return false;
  uint64_t covered = 0;
  for (const Field& field : members) {
    const uint64_t narrowest = field.kind == LaneKind::floating ? 2 : 1;
    if (!std::has_single_bit(field.lane_size) || field.lane_size < narrowest || field.lane_size > 8) return false;
    if (field.offset < covered || field.offset >= size || field.lanes == 0 || field.lanes > size) return false;
    covered = field.offset + field.lanes * field.lane_size;
  }
  return covered <= size;
}

void Contents::validate() const {
  require(type.is_valid(), "a type is impossible");
  require(std::max({first, count, width, height}) <= kMostElements, "an array is too long");
  require(parts.size() <= kParts, "an array has too many parts");
  uint64_t next = first;
  for (const SampleRun& run : sample) {
    require(run.first >= next && run.first <= kMostElements && run.bytes.size() % type.size == 0,
            "a sample is out of order");
    next = run.first + run.bytes.size() / type.size;
  }
  require(next <= first + count, "a sample lies outside its array");
}

void summarize(std::span<char> values, Sampling sampling, Contents& contents) {
  const uint64_t size = contents.type.size;
  contents.count = values.size() / size;
  values = values.first(contents.count * size);
  const bool is_whole = values.size() <= sampling.bytes;
  const uint64_t step = contents.elements_in_part() * size;
  for (size_t at = 0; at < values.size(); at += step) {
    const Part part = summarize_part(values.subspan(at, std::min(step, values.size() - at)), contents);
    contents.digest = bulk_hash({reinterpret_cast<const char*>(&part.digest), sizeof part.digest}, contents.digest);
    // The other run may have had to take a smaller sample, unless the array is tiny.
    if (values.size() > 2 * kBytesInRun) contents.parts.push_back(part);
  }
  if (sampling.takes_unordered_digest) contents.unordered_digest = unordered_digest_of(values, size);
  if (is_whole) {
    contents.sample.push_back({contents.first, std::string(text_of(values))});
  } else {
    take_sample(values, sampling.bytes, contents);
  }
}

}  // namespace clvet::stored
