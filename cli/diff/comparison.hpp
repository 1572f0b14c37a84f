// Compares two arrays by their digests and samples.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/formats/difference_map.hpp"
#include "common/stored/contents.hpp"

namespace clvet::cli {

inline constexpr double kDefaultTolerance = 1e-5;

/// Throws Misuse.
void require_valid_tolerance(double tolerance);

struct ComparisonRules {
  double tolerance = kDefaultTolerance;
  bool has_seen_rounding = false;  // so all floating-point values may be a little off
  bool ignores_addresses = false;
};

struct Comparison {
  enum class Outcome : uint8_t {
    same,
    rounding,
    incomparable,  // They cover different bytes or have different types, and what can be compared agrees.
    reordered,
    values,
    outside_sample,
  };

  bool differs() const { return outcome >= Outcome::reordered; }

  Outcome outcome = Outcome::same;
  uint64_t compared = 0;  // elements, like the next
  uint64_t differing = 0;
  uint64_t first_element = 0;
  std::string first_lane;  // such as ".mass" or ".s2"
  std::string first_values[2];
  double largest_error = 0;  // relative, among floating-point lanes
  DifferenceMap map;
};

Comparison compare(const stored::Contents& a, const stored::Contents& b, const ComparisonRules& rules);

/// Returns the lines that say where and how much the arrays differ. The labels name the two runs.
std::vector<std::string> describe(const Comparison& comparison, const std::string& name, const stored::Contents& a,
                                  const stored::Contents& b, const std::string& label_a, const std::string& label_b);

}  // namespace clvet::cli
