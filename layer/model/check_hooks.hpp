// Delivers events to the checks.
#pragma once

#include "layer/model/finding.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/listeners.hpp"

namespace clvet {

template <class Event>
struct Hook {
  void (*function)(const Event&, const State&, Findings&);
  const CheckInfo* check;
};

/// Only enabled checks get a listener, so a call never visits a check that is off or did not ask for it.
class Listener {
 public:
  explicit Listener(const CheckInfo& check) : check_(check) {}

  template <class Event>
  void on(void (*function)(const Event&, const State&, Findings&)) {
    add_listener(Hook<Event>{function, &check_});
  }

 private:
  const CheckInfo& check_;
};

template <class Event>
bool has_checks() {
  return !listeners<Hook<Event>>.empty();
}

/// Runs the checks that listen for this event. The caller holds the state's lock.
template <class Event>
void run_checks(const Event& event, const State& state, Findings& found) {
  for (const Hook<Event>& hook : listeners<Hook<Event>>) {
    found.check = hook.check;
    hook.function(event, state, found);
  }
}

}  // namespace clvet
