// These two tables list the checks that a twin can carry and the reports that it can make. The request to the helper,
// the layer's switches and the macros of the device code are all expanded from them.
#pragma once

#include <cstdint>

// A row gives the member of DeepChecks, and the CheckId that switches it on.
#define CLVET_DEEP_CHECKS(ROW)           \
  ROW(races, data_race)                  \
  ROW(uninitialized, uninitialized_read) \
  ROW(barriers, barrier_divergence)      \
  ROW(async_copies, async_copy_unwaited) \
  ROW(division, division_by_zero)        \
  ROW(non_finite, first_nan)             \
  ROW(overflow, signed_overflow)         \
  ROW(index_range, index_overflow)       \
  ROW(inner_bounds, inner_out_of_bounds) \
  ROW(unset_variables, uninitialized_read)

// A row gives a twin_abi::Kind, which device code calls __CLV_KIND_<NAME>, and what the two words of its Record hold.
// The kinds from signed_overflow on come from a ValueCheck, whose number stands in place of an object's.
// clang-format off
#define CLVET_REPORT_KINDS(ROW)                                                                     \
  ROW(out_of_bounds,         "offset, or x and y of an image",        "width, or z of an image")    \
  ROW(misaligned,            "offset",                                "width")                      \
  ROW(forbidden,             "offset",                                "width")                      \
  ROW(undeclared_svm,        "address",                               "width")                      \
  ROW(race,                  "offset",                                "stamp of the other access")  \
  ROW(same_value_race,       "offset",                                "stamp of the other access")  \
  ROW(synchronized_race,     "offset",                                "stamp of the other access")  \
  ROW(uninitialized,         "offset",                                "width")                      \
  ROW(divergence,            "first work-item's slot or kFunctionEnd", "the same of this work-item") \
  ROW(copy_never_waited,     "offset of the target",                  "size of the target")         \
  ROW(copy_range_touched,    "offset",                                "slot of the copy")           \
  ROW(copy_arguments_differ, "",                                      "")                           \
  ROW(loop_stopped,          "",                                      "")                           \
  ROW(division_by_zero,      "",                                      "")                           \
  ROW(non_finite_store,      "offset",                                "its origin's value check + 1") \
  ROW(too_many_barriers,     "",                                      "")                           \
  ROW(event_not_returned,    "position in the list",                  "")                           \
  ROW(events_differ,         "",                                      "")                           \
  ROW(signed_overflow,       "left operand",                          "right operand")              \
  ROW(narrowed_index,        "value",                                 "")                           \
  ROW(inner_overrun,         "index",                                 "")                           \
  ROW(unset_variable,        "",                                      "")
// clang-format on

namespace clvet {

/// Says what a twin checks besides addresses.
struct DeepChecks {
#define CLVET_ROW(member, check_id) bool member = false;
  CLVET_DEEP_CHECKS(CLVET_ROW)
#undef CLVET_ROW

  friend bool operator==(const DeepChecks&, const DeepChecks&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
#define CLVET_ROW(member, check_id) archive(member);
    CLVET_DEEP_CHECKS(CLVET_ROW)
#undef CLVET_ROW
  }
};

namespace twin_abi {

enum class Kind : uint32_t {
#define CLVET_ROW(name, first, second) name,
  CLVET_REPORT_KINDS(CLVET_ROW)
#undef CLVET_ROW
};

constexpr bool is_from_value_check(Kind kind) { return kind >= Kind::signed_overflow; }

/// Each slot has this many channels, one for each kind.
inline constexpr uint32_t kKinds = 22;

#define CLVET_ROW(name, first, second) static_assert(static_cast<uint32_t>(Kind::name) < kKinds, "raise kKinds");
CLVET_REPORT_KINDS(CLVET_ROW)
#undef CLVET_ROW

}  // namespace twin_abi
}  // namespace clvet
