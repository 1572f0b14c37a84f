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

template <class Event>
struct RepeatHook : Hook<Event> {};

/// Only enabled checks get a listener, so a call never visits a check that is off or did not ask for it.
class Listener {
 public:
  explicit Listener(const CheckInfo& check) : check_(check) {}

  /// The function need not hear of a call that repeats one in which no check found anything.
  template <class Event>
  void on(void (*function)(const Event&, const State&, Findings&)) {
    add_listener(Hook<Event>{function, &check_});
  }

  /// The function hears of repeats too, as one must that looks at an argument's value or at the order of commands. It
  /// must change nothing when it does, since the state's lock may be shared. Any finding has the call checked in full.
  template <class Event>
  void on_every(void (*function)(const Event&, const State&, Findings&)) {
    on(function);
    add_listener(RepeatHook<Event>{{function, &check_}});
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

/// Says whether the checks find nothing. A repeated call asks this, and is checked in full if they do.
template <class Event, template <class> class Hooks = Hook>
bool passes_checks(const Event& event, const State& state) {
  Findings found;
  for (const Hook<Event>& hook : listeners<Hooks<Event>>) {
    found.check = hook.check;
    hook.function(event, state, found);
  }
  return found.list.empty();
}

template <class Event>
bool passes_repeat_checks(const Event& event, const State& state) {
  return passes_checks<Event, RepeatHook>(event, state);
}

}  // namespace clvet
