#include "layer/host/guard/trips.hpp"

#include <sched.h>

#include <array>
#include <atomic>

#include "layer/postmortem/crash/threads.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::guard {
namespace {

constinit std::atomic<bool> handler_lock_taken{false};
constinit thread_local volatile bool holds_handler_lock __attribute__((tls_model("initial-exec"))) = false;

constinit std::array<Trip, 64> waiting_trips{};
constinit std::atomic<size_t> trip_count{0};

}  // namespace

bool forbids(Ban ban, Touch touch) {
  if (touch != Touch::read && touch != Touch::write) return false;
  return ban == Ban::all || (ban == Ban::writes) == (touch == Touch::write);
}

HandlerLock::HandlerLock() {
  holds_handler_lock = true;
  while (handler_lock_taken.exchange(true)) sched_yield();
}

HandlerLock::~HandlerLock() {
  handler_lock_taken = false;
  holds_handler_lock = false;
}

bool HandlerLock::is_held_by_this_thread() { return holds_handler_lock; }
void HandlerLock::abandon() { handler_lock_taken = false; }

bool is_exempt() { return this_thread.inside || (crash::is_thread_of_driver && !this_thread.in_event_callback); }

Trip* add_trip(WatchId watch, uintptr_t address, Touch touch) {
  if (trip_count == waiting_trips.size()) return nullptr;
  Trip& trip = waiting_trips[trip_count++];
  trip.watch = watch;
  trip.address = address;
  trip.touch = touch;
  trip.stack.depth = 0;
  trip.region = current_region();
  return &trip;
}

bool has_trips() { return trip_count != 0; }

std::vector<Trip> take_trips() {
  std::vector<Trip> trips;
  if (!has_trips()) return trips;
  trips.reserve(waiting_trips.size());
  const HandlerLock lock;
  trips.assign(waiting_trips.begin(), waiting_trips.begin() + trip_count.exchange(0));
  return trips;
}

}  // namespace clvet::guard
