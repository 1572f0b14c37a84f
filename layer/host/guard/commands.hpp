// These observers keep the watched ranges in step with commands, from the enqueue until the wait.
#pragma once

#include <concepts>

#include "layer/model/events.hpp"

namespace clvet::guard {

/// Lifts the protection of whatever the driver is about to touch. `unmap` is null unless that is the call.
void before_command(const Command& command, call::EnqueueUnmapMemObject* unmap);

/// Watches what the host must now leave alone. It may wait for the command, so no lock may be held.
void after_command(const Command& command, bool accepted);

void on_completed(Completed& event);

template <class Call>
void on_forwarding(Forwarding<Call>& event) {
  if constexpr (std::same_as<Call, call::EnqueueUnmapMemObject>) {
    before_command(*event.command, &event.call);
  } else if (event.command != nullptr) {
    before_command(*event.command, nullptr);
  }
}

template <class Call>
void on_returned(Returned<Call>& event) {
  if (event.command == nullptr) return;
  const bool accepted = event.frame.status == CL_SUCCESS;
  after_command(*event.command, accepted);
  if constexpr (std::is_pointer_v<ResultOf<Call>> && requires { event.call.map_flags; }) {
    if (accepted && event.command->maps) event.result = event.command->maps->pointer;
  }
}

}  // namespace clvet::guard
