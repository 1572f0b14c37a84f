// Says why the accesses of a launch are not checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace clvet {

struct Unchecked {
  enum class Cause : uint8_t {
    // The user chose not to check the launch.
    api_mode,
    not_selected,

    // The kernel has no model.
    binary_without_source,
    intermediate_language,
    built_in,
    linked_without_source,
    made_out_of_sight,
    analysis_failed,  // `detail` is the helper's complaint
    kernel_not_in_source,
    parameter_count,

    // The launch has no verdict.
    malformed_range,
    argument_not_seen,  // `detail` names the argument
    in_command_buffer,

    // The verdict is for arguments that can no longer be set.
    arguments_changed,

    // The launch needs a twin and has none.
    twin_not_written,  // `detail` is the helper's complaint
    twin_not_built,    // `detail` is the driver's
    twin_checks_nothing,
    set_up_by_extension,
    no_twin_kernel,
    no_room_for_tables,
    twin_refused,  // `detail` is the status

    // The twin ran, but clvet does not know what some or all of its accesses did.
    report_unreadable,
    launch_failed,
    never_waited_for,
    partly_checked,  // this stays last, for kCauseCount
  };
  static constexpr size_t kCauseCount = static_cast<size_t>(Cause::partly_checked) + 1;

  /// What the user asked for needs no note.
  bool is_users_choice() const { return cause == Cause::api_mode || cause == Cause::not_selected; }

  /// Returns the text that completes "kernel 'x' is not checked: ".
  std::string text() const;
  /// Returns what the user can do to get the launch checked.
  std::string_view advice() const;
  /// Returns the cause's name in the log. Scripts rely on it.
  std::string_view id() const;

  Cause cause;
  std::string detail;
};

/// Holds something that the checking of a launch needs, or the reason why it is missing.
template <class Value>
using OrUnchecked = std::variant<Unchecked, Value>;

}  // namespace clvet
