// Describes an array of typed values in bounded space: a digest of all of them, and a sample.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clvet::stored {

enum class LaneKind : uint8_t { bits, signed_integer, unsigned_integer, floating, last = floating };

/// A field is a number, a vector or an array within an element.
struct Field {
  std::string name;  // empty unless the element is a struct
  uint64_t offset = 0;
  uint64_t lanes = 1;
  uint64_t lane_size = 1;
  LaneKind kind = LaneKind::bits;

  friend bool operator==(const Field&, const Field&) = default;
  static void fields(auto& self, auto& io) { io(self.name, self.offset, self.lanes, self.lane_size, self.kind); }
};

/// The bytes that no field covers are padding. The default is an untyped byte.
struct ElementType {
  /// Says whether the fields ascend, lie within the element, and have lanes that a machine has.
  bool is_valid() const;

  std::string name = "byte";
  uint64_t size = 1;
  std::vector<Field> members{{}};

  friend bool operator==(const ElementType&, const ElementType&) = default;
  static void fields(auto& self, auto& io) {
    if constexpr (requires { self.members.clear(); }) self.members.clear();
    io(self.name, self.size, self.members);
  }
};

/// Describes one of the equal parts of an array, for what its sample leaves out.
struct Part {
  uint64_t digest = 0;
  double sum = 0;        // of the finite floating-point lanes, each weighted by its place
  double magnitude = 0;  // the same for their absolute values

  static void fields(auto& self, auto& io) { io(self.digest, self.sum, self.magnitude); }
};

/// Holds consecutive elements.
struct SampleRun {
  uint64_t first = 0;
  std::string bytes;

  static void fields(auto& self, auto& io) { io(self.first, self.bytes); }
};

struct Contents {
  static constexpr uint64_t kKind = 5;
  static constexpr uint64_t kParts = 32;
  static constexpr uint64_t kSmallestPart = 1024;  // bytes

  /// Throws Unreadable unless the sample and the parts fit the type and the count.
  void validate() const;

  uint64_t elements_in_part() const { return std::max((count + kParts - 1) / kParts, kSmallestPart / type.size); }

  uint64_t id = 0;
  ElementType type;
  uint64_t first = 0;  // the index of the first element, from the argument's pointer
  uint64_t count = 0;
  uint64_t width = 0;  // of an image, like the next
  uint64_t height = 0;
  uint64_t digest = 0;
  uint64_t unordered_digest = 0;  // the same for any order of the elements; 0 when it was not taken
  uint64_t nans = 0;
  uint64_t infinities = 0;
  std::vector<Part> parts;
  std::vector<SampleRun> sample;  // ascending

  static void fields(auto& self, auto& io) {
    io(self.id, self.type, self.first, self.count, self.width, self.height, self.digest, self.unordered_digest,
       self.nans, self.infinities, self.parts, self.sample);
  }
};

struct Sampling {
  uint64_t bytes = UINT64_MAX;  // about how many the sample may take
  bool takes_unordered_digest = false;
};

/// Fills in all that follows from the values, given the type and the first index. It changes them: padding becomes
/// zeros, and all NaNs become one.
void summarize(std::span<char> values, Sampling sampling, Contents& contents);

}  // namespace clvet::stored
