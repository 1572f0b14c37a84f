// Delivers events to subsystems. Unlike a check, an observer may change a call and may call the driver.
#pragma once

#include "layer/runtime/listeners.hpp"

namespace clvet {

template <class Event>
using Observer = void (*)(Event&);

template <class Event>
void observe(void (*observer)(Event&)) {
  add_listener(observer);
}

template <class Event>
bool has_observers() {
  return !listeners<Observer<Event>>.empty();
}

template <class Event>
void notify_observers(Event event) {
  for (const Observer<Event> observer : listeners<Observer<Event>>) observer(event);
}

}  // namespace clvet
