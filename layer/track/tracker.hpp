// Defines what a tracker can do at each step of a call. layer/entry/trackers.hpp declares one for every call.
#pragma once

#include <optional>
#include <vector>

#include "layer/model/events.hpp"
#include "layer/model/finding.hpp"

namespace clvet::track {

/// Holds what a call leaves for the wrapper to pass on once the lock is released.
struct Aftermath {
  Findings found;
  DestroyedObjects destroyed;
};

/// This is for a call that enqueues nothing. The hooks run in this order, those that are given the state with its lock
/// held. All but `record_outcome` run only when the call's handles are sound.
template <class Call>
struct CallTracker {
  /// Finds the handle within a value, which the table of calls cannot describe.
  std::optional<ArgumentHandle> (*argument_handle)(const State&, const Call&) = nullptr;

  /// Gives the error for any other bad handle that is hidden in the arguments.
  std::optional<cl_int> (*refusal)(const Call&, const State&) = nullptr;

  /// Lists what the call will have waited for when it returns.
  void (*add_awaited)(const Call&, const LockedState&, std::pmr::vector<Position>&) = nullptr;

  /// Makes the changes that must be in the state before the driver sees the call. The checks have run.
  void (*begin)(const Call&, const LockedState&, Aftermath&) = nullptr;

  /// Takes the place of plain forwarding, such as to put a trampoline before a callback.
  typename Call::Result (*forward)(Call, const Dispatch&) = nullptr;

  /// Runs after every call, also one that failed or was refused.
  void (*record_outcome)(const Call&, const CallFrame&) = nullptr;

  /// Runs after a call that succeeded.
  void (*record)(const Call&, ResultOf<Call>) = nullptr;
};

/// This is for a call that enqueues a command. The wrapper places the command in its queue's order and records it.
template <class Call>
struct CommandTracker {
  /// Only a launch has this hook. The wrapper releases the lock to prove it, and then calls `describe`.
  void (*snapshot)(const Call&, const LockedState&, Launch&) = nullptr;

  /// Fills in what the command reads, writes, maps and frees. Nothing but the handles need be valid.
  void (*describe)(const Call&, const State&, Command&) = nullptr;

  /// Takes the place of plain forwarding.
  typename Call::Result (*submit)(Call, const Dispatch&, const Command&) = nullptr;

  /// Fills in where the driver has put a mapping.
  void (*locate_mapping)(const Call&, ResultOf<Call>, Command&, const LockedState&) = nullptr;
};

}  // namespace clvet::track
