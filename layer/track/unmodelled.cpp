#include "layer/track/unmodelled.hpp"

#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/internal/writable_state.hpp"

namespace clvet::track {
namespace {

void list_as_off(std::initializer_list<CheckId> checks, std::string_view extent, std::string_view function) {
  for (const CheckId check : checks) {
    note_check_off(check, fmt::format("{}, because clvet does not model {}", extent, function));
  }
}

}  // namespace

void count_unmodelled_call() { ++WritableState()->unmodelled.calls; }

void note_unmodelled_call(std::string_view function) {
  count_unmodelled_call();
  catch_exceptions(
      [&] { check_and_report(Skipped{std::string(function), "clvet does not model this extension function"}); });
}

void allow_for_unknown_pointers(std::string_view function) {
  using enum CheckId;
  WritableState()->unmodelled.pointers = true;
  list_as_off({svm_invalid_pointer, kernel_out_of_bounds, host_ptr_too_small}, "for pointers into no known allocation",
              function);
}

void allow_for_unknown_ordering(std::string_view function) {
  using enum CheckId;
  WritableState()->unmodelled.ordering = true;
  list_as_off({queue_hazard, unwaited_transfer, svm_free_in_use}, "from its first call on", function);
  list_as_off({used_while_mapped, map_overlap}, "for unmaps that may be unfinished", function);
}

void allow_for_unknown_writes(std::string_view function) {
  using enum CheckId;
  WritableState()->unmodelled.writes = true;
  list_as_off({uninitialized_read}, "for buffers", function);
  list_as_off({host_access_in_flight, map_access_violation, svm_unmapped_access}, "in part", function);
  // The guards lift their protection when they hear this.
  notify_observers(Completed{.in_callback = true});
}

void allow_for_unknown_wait(std::string_view function) {
  WritableState()->order.complete_everything();
  list_as_off({CheckId::queue_hazard}, "for commands before a call", function);
  notify_observers(Completed{.in_callback = true});
}

void allow_for_unguarded_command(std::string_view function) {
  if (settings().mode == Mode::deep) allow_for_unknown_writes(function);
}

}  // namespace clvet::track
