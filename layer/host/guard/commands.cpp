#include "layer/host/guard/commands.hpp"

#include "layer/host/guard/early_wait.hpp"
#include "layer/host/guard/host_copies.hpp"
#include "layer/host/guard/mappings.hpp"
#include "layer/host/guard/poisoning.hpp"
#include "layer/host/guard/range_table.hpp"
#include "layer/host/guard/svm.hpp"
#include "layer/host/guard/transfers.hpp"

namespace clvet::guard {
namespace {

/// Tells whether it is worth waiting for the command.
bool watch_command(const Command& command) {
  const LockedState state;
  record_unwritten_of_upload(command, state);
  if (!command.blocking) watch_transfer(command);
  if (!state->unmodelled.writes) watch_host_copies(command);
  if (command.maps) {
    const ByteRange mapped = command.maps->host_region.hull().shifted(to_word(command.maps->pointer));
    add_driver_use({.bytes = mapped, .tick = command.position.tick});
  }
  if ((command.maps || command.unmaps) && !command.accesses.empty()) {
    watch_unmapped_svm(*command.accesses.front().memory, *state);
  }
  return (command.maps && !command.maps->coherent) || delays_arming(command);
}

}  // namespace

void before_command(const Command& command, call::EnqueueUnmapMemObject* unmap) {
  {
    const LockedState state;
    add_driver_uses(command);
    compare_host_copies(command);
    plan_poisoning(command, *state);
  }
  if (command.unmaps) close_mapping(command, unmap);
  report_violations();
}

void after_command(const Command& command, bool accepted) {
  if (command.unmaps) retire_mapping(command, accepted);
  Outcome outcome = Outcome::rejected;
  if (accepted) {
    const bool is_worth_waiting = watch_command(command);
    outcome = command.blocking || (is_worth_waiting && wait_early(command)) ? Outcome::finished : Outcome::running;
  }
  if (command.maps && outcome == Outcome::finished) watch_mapping(command);
  const LockedState state;
  note_outcome(command, outcome, state->order);
  refresh_ranges(state->order);
}

void on_completed(Completed& /*event*/) {
  const LockedState state;
  // An extension's commands may use any memory, and clvet cannot tell when.
  if (state->unmodelled.writes) {
    unwatch_if(
        [](const WatchedRange& watched) { return watched.target.is_svm || watched.forbidden() == Forbidden::reads; });
  }
  refresh_ranges(state->order);
}

}  // namespace clvet::guard
