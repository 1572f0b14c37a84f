// What a check is written against. It reads the state, adds findings, and changes nothing.
//
// checks/GROUP/some_id.cpp defines clvet::checks::some_id::listen(Listener&), and a file some_id/topic.cpp defines
// clvet::checks::some_id::topic::listen. The build finds both by the page some_id.md.
#pragma once

#include "clvet/catalog.hpp"
#include "clvet/names.hpp"
#include "layer/log/finding.hpp"
#include "layer/state/events.hpp"
#include "layer/state/state.hpp"

namespace clvet {

template <class Event>
struct Hook {
  void (*function)(const Event&, const State&, Findings&);
  const CheckInfo* check;
  Hook* next = nullptr;
};

template <class Event>
constinit inline Hook<Event>* first_hook = nullptr;

/// Only enabled checks get one, so a call never visits a check that is off or did not ask for it.
class Listener {
 public:
  explicit Listener(const CheckInfo& check) : check_(check) {}

  template <class Event>
  void on(void (*function)(const Event&, const State&, Findings&)) {
    Hook<Event>** last = &first_hook<Event>;
    while (*last != nullptr) last = &(*last)->next;
    *last = new Hook<Event>{function, &check_};
  }

 private:
  const CheckInfo& check_;
};

/// Runs the checks that listen for this event. The caller holds the state's lock.
template <class Event>
void inspect(const Event& event, const State& state, Findings& found) {
  for (const Hook<Event>* hook = first_hook<Event>; hook != nullptr; hook = hook->next) {
    found.check = hook->check;
    hook->function(event, state, found);
  }
}

/// Registers every enabled check. Called once.
void register_checks();

}  // namespace clvet
