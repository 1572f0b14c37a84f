#include "layer/host/heap.hpp"
#include "layer/host/loans.hpp"
#include "layer/state/events.hpp"
#include "layer/support/observers.hpp"
#include "layer/support/settings.hpp"

namespace clvet::host {
namespace {

void note_heap_checks_off(const char* reason) {
  for (const char* id : {"host-ptr-too-small", "host-ptr-freed"}) note_check_off(id, reason);
}

}  // namespace

void install() {
  if (!sees_heap() && !heap_map.has_gaps())
    note_heap_checks_off("for the heap, because the program has another allocator");
  observe_loans();
  observe<Exiting>([](Exiting&) {
    if (heap_map.has_gaps()) note_heap_checks_off("for part of the heap, because address space ran out");
  });
}

}  // namespace clvet::host
