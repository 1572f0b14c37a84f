// How subsystems hear of events. Unlike a check, an observer may change things.
#pragma once

namespace clvet {

template <class Event>
struct Observer {
  void (*function)(Event&);
  Observer* next = nullptr;
};

template <class Event>
constinit inline Observer<Event>* first_observer = nullptr;

/// Only while the layer starts: the lists are read without a lock.
template <class Event>
void observe(void (*function)(Event&)) {
  Observer<Event>** last = &first_observer<Event>;
  while (*last != nullptr) last = &(*last)->next;
  *last = new Observer<Event>{function};
}

template <class Event>
void notify_observers(Event event) {
  for (const Observer<Event>* each = first_observer<Event>; each != nullptr; each = each->next) each->function(event);
}

}  // namespace clvet
