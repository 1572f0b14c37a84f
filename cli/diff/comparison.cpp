#include "cli/diff/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "cli/support/console.hpp"
#include "common/base/numbers.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

using Outcome = Comparison::Outcome;
using Bytes = std::span<const std::byte>;
using stored::Contents;
using stored::Field;
using stored::LaneKind;

bool has_same_layout(const stored::ElementType& a, const stored::ElementType& b) {
  return a.size == b.size && std::ranges::equal(a.members, b.members, [](const Field& left, const Field& right) {
           return left.offset == right.offset && left.lanes == right.lanes && left.lane_size == right.lane_size &&
                  (left.kind == LaneKind::floating) == (right.kind == LaneKind::floating);
         });
}

double epsilon_of(uint64_t lane_size) { return std::ldexp(1.0, lane_size == 2 ? -10 : lane_size == 4 ? -23 : -52); }

/// Linux puts heaps, libraries and stacks here.
bool looks_like_address(Bytes lane) {
  uint64_t word = 0;
  if (lane.size() == sizeof word) std::memcpy(&word, lane.data(), sizeof word);
  return word >> 44 != 0 && word >> 47 == 0;
}

std::string lane_text(const Field& field, Bytes lane) {
  constexpr NumberKind kKinds[] = {NumberKind::other, NumberKind::signed_integer, NumberKind::unsigned_integer,
                                   NumberKind::floating};
  return numbers_text(kKinds[static_cast<size_t>(field.kind)], lane.size(), lane);
}

std::string lane_name(const Field& field, uint64_t lane) {
  std::string member = field.name.empty() ? "" : "." + field.name;
  if (field.lanes == 1) return member;
  const bool is_vector = field.name.empty() && field.lanes <= 16;
  return is_vector ? fmt::format(".s{:x}", lane) : fmt::format("{}[{}]", member, lane);
}

/// Returns the median magnitude of a floating-point field.
double typical_magnitude(const Contents& contents, const Field& field) {
  constexpr size_t kEnough = 4096;
  std::vector<double> magnitudes;
  for (const stored::SampleRun& run : contents.sample) {
    const Bytes bytes = std::as_bytes(std::span(run.bytes));
    const size_t step = contents.type.size * (1 + bytes.size() / contents.type.size / kEnough);
    for (size_t at = field.offset; at < bytes.size(); at += step) {
      const double value = floating_value(bytes.subspan(at, field.lane_size));
      if (std::isfinite(value)) magnitudes.push_back(std::abs(value));
    }
  }
  if (magnitudes.empty()) return 0;
  std::ranges::nth_element(magnitudes, magnitudes.begin() + std::ssize(magnitudes) / 2);
  return magnitudes[magnitudes.size() / 2];
}

class Comparer {
 public:
  Comparer(const Contents& a, const Contents& b, const ComparisonRules& rules) : a_(a), b_(b), rules_(rules) {
    result_.map = DifferenceMap(a.first, a.count, a.width);
    // A sum that nearly cancels keeps the rounding errors of its terms.
    for (const Field& field : a.type.members) {
      const double share = std::min(rules.tolerance, 8 * epsilon_of(field.lane_size));
      noise_.push_back(field.kind == LaneKind::floating ? share * typical_magnitude(a, field) : 0);
    }
  }

  Comparison run() {
    compare_samples();
    const bool covers_same = a_.first == b_.first && a_.count == b_.count;
    const bool differs_elsewhere = covers_same && result_.compared < a_.count && compare_parts();
    if (result_.differing == 0 && !differs_elsewhere) {
      const bool is_exact = !has_rounded_ && result_.compared == a_.count;
      result_.outcome = is_exact ? Outcome::same : Outcome::rounding;
      if (!covers_same) result_.outcome = Outcome::incomparable;
    } else if (covers_same && a_.unordered_digest != 0 && a_.unordered_digest == b_.unordered_digest) {
      result_.outcome = Outcome::reordered;
    } else {
      result_.outcome = result_.differing != 0 ? Outcome::values : Outcome::outside_sample;
    }
    return std::move(result_);
  }

 private:
  void compare_samples() {
    const uint64_t size = a_.type.size;
    const auto end_of = [&](const stored::SampleRun& run) { return run.first + run.bytes.size() / size; };
    auto left = a_.sample.begin();
    auto right = b_.sample.begin();
    while (left != a_.sample.end() && right != b_.sample.end()) {
      const uint64_t end = std::min(end_of(*left), end_of(*right));
      for (uint64_t index = std::max(left->first, right->first); index < end; ++index) {
        compare_element(index, std::as_bytes(std::span(left->bytes)).subspan((index - left->first) * size, size),
                        std::as_bytes(std::span(right->bytes)).subspan((index - right->first) * size, size));
      }
      ++(end_of(*left) == end ? left : right);
    }
  }

  void compare_element(uint64_t index, Bytes left, Bytes right) {
    ++result_.compared;
    bool differs = false;
    const bool is_identical = std::memcmp(left.data(), right.data(), left.size()) == 0;
    for (size_t member = 0; !is_identical && member < a_.type.members.size(); ++member) {
      const Field& field = a_.type.members[member];
      for (uint64_t lane = 0; lane < field.lanes; ++lane) {
        const Bytes one = left.subspan(field.offset + lane * field.lane_size, field.lane_size);
        const Bytes other = right.subspan(field.offset + lane * field.lane_size, field.lane_size);
        if (lanes_agree(member, one, other) || std::exchange(differs, true) || result_.differing++ != 0) continue;
        result_.first_element = index;
        result_.first_lane = lane_name(field, lane);
        result_.first_values[0] = lane_text(field, one);
        result_.first_values[1] = lane_text(field, other);
      }
    }
    result_.map.mark(index, differs ? DifferenceMap::Cell::differs : DifferenceMap::Cell::agrees);
  }

  bool lanes_agree(size_t member, Bytes one, Bytes other) {
    if (std::ranges::equal(one, other)) return true;
    if (a_.type.members[member].kind != LaneKind::floating) {
      return rules_.ignores_addresses && looks_like_address(one) && looks_like_address(other);
    }
    const double left = floating_value(one);
    const double right = floating_value(other);
    if (!std::isfinite(left) || !std::isfinite(right)) return false;
    if (left == right) return true;
    const double error = std::abs(left - right) / std::max(std::abs(left), std::abs(right));
    if (error <= tolerance_for(one.size()) || std::abs(left - right) <= noise_[member]) {
      has_rounded_ = true;
      return true;
    }
    result_.largest_error = std::max(result_.largest_error, error);
    return false;
  }

  /// A half cannot be as exact as the default asks.
  double tolerance_for(uint64_t lane_size) const {
    const bool is_default_for_half = lane_size == 2 && rules_.tolerance == kDefaultTolerance;
    return is_default_for_half ? 2 * epsilon_of(lane_size) : rules_.tolerance;
  }

  bool part_differs(const stored::Part& left, const stored::Part& right) const {
    if (left.digest == right.digest) return false;
    const auto floats = std::ranges::find(a_.type.members, LaneKind::floating, &Field::kind);
    if (floats == a_.type.members.end() || rules_.tolerance == 0) return true;
    if (a_.nans != b_.nans || a_.infinities != b_.infinities) return true;
    const bool expects_rounding = has_rounded_ || rules_.has_seen_rounding;
    const bool has_integers =
        std::ranges::any_of(a_.type.members, [](const Field& field) { return field.kind != LaneKind::floating; });
    // Rounding would have moved the sums, so values have changed places.
    const bool has_same_sums = left.sum == right.sum && left.magnitude == right.magnitude;
    if ((has_integers || has_same_sums) && !expects_rounding) return true;
    // Where the sample is exact, rounding can have touched only a few values.
    constexpr double kFewValues = 16;
    const double share = expects_rounding ? 1 : std::min(1.0, kFewValues / static_cast<double>(a_.elements_in_part()));
    const double allowed = tolerance_for(floats->lane_size) * std::max(left.magnitude, right.magnitude) * share;
    return std::abs(left.sum - right.sum) > allowed || std::abs(left.magnitude - right.magnitude) > allowed;
  }

  bool compare_parts() {
    if (a_.parts.empty() || a_.parts.size() != b_.parts.size()) return true;
    bool differs = false;
    for (size_t index = 0; index < a_.parts.size(); ++index) {
      const uint64_t begin = a_.first + index * a_.elements_in_part();
      const bool part_is_off = part_differs(a_.parts[index], b_.parts[index]);
      result_.map.fill_gaps(begin, begin + a_.elements_in_part(),
                            part_is_off ? DifferenceMap::Cell::suspect : DifferenceMap::Cell::agrees);
      if (part_is_off && !std::exchange(differs, true) && result_.differing == 0) result_.first_element = begin;
    }
    return differs;
  }

  const Contents& a_;
  const Contents& b_;
  const ComparisonRules& rules_;
  std::vector<double> noise_;  // by field
  bool has_rounded_ = false;
  Comparison result_;
};

std::string element_name(const std::string& name, const Contents& contents, uint64_t index) {
  if (contents.width == 0 || contents.height == 0) return fmt::format("{}[{}]", name, index);
  const uint64_t row = index / contents.width;
  const std::string layer =
      contents.count / contents.width > contents.height ? fmt::format(", {}", row / contents.height) : "";
  return fmt::format("{}({}, {}{})", name, index % contents.width, row % contents.height, layer);
}

}  // namespace

void require_valid_tolerance(double tolerance) {
  if (!std::isfinite(tolerance) || tolerance < 0)
    throw Misuse("--tolerance: it must be a number from 0 up, such as 1e-4");
}

Comparison compare(const Contents& a, const Contents& b, const ComparisonRules& rules) {
  if (!has_same_layout(a.type, b.type)) return {Outcome::incomparable};
  if (a.first == b.first && a.count == b.count && a.digest == b.digest) return {};
  return Comparer(a, b, rules).run();
}

std::vector<std::string> describe(const Comparison& comparison, const std::string& name, const Contents& a,
                                  const Contents& b, const std::string& label_a, const std::string& label_b) {
  std::vector<std::string> lines;
  const std::string first = element_name(name, a, comparison.first_element);
  const std::string all = counted(a.count, "element") + " of type " + a.type.name;
  if (comparison.differing == 0) {
    const uint64_t last = std::min(comparison.first_element + a.elements_in_part(), a.first + a.count) - 1;
    lines.push_back(fmt::format("the difference lies outside the sample, first between {} and {}", first,
                                element_name(name, a, last)));
    lines.push_back(fmt::format("the sample holds {} of {}, and those agree", comparison.compared, all));
  } else {
    lines.push_back(fmt::format("first at {}{}: {} in {}, {} in {}", first, comparison.first_lane,
                                comparison.first_values[0], label_a, comparison.first_values[1], label_b));
    const std::string_view verb = comparison.differing == 1 ? "differs" : "differ";
    lines.push_back(comparison.compared == a.count
                        ? fmt::format("{} of {} {}", comparison.differing, all, verb)
                        : fmt::format("{} of {} in the sample {}, out of {}; others may lie outside the sample",
                                      comparison.differing, comparison.compared, verb, all));
    if (comparison.largest_error != 0) {
      lines.back() += fmt::format(" (the largest relative error is {:.2g})", comparison.largest_error);
    }
  }
  if (a.nans != b.nans || a.infinities != b.infinities) {
    const auto counts = [](const Contents& each) {
      return counted(each.nans, "NaN") + " and " + counted(each.infinities, "infinity", "infinities");
    };
    lines.push_back(fmt::format("{} in {}, {} in {}", counts(a), label_a, counts(b), label_b));
  }
  return lines;
}

}  // namespace clvet::cli
