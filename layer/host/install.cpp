#include "layer/host/install.hpp"

#include "layer/host/heap.hpp"
#include "layer/host/loans.hpp"
#include "layer/model/events.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::host {
namespace {

void note_heap_checks_off(const char* reason) {
  for (const CheckId id : {CheckId::host_ptr_too_small, CheckId::host_ptr_freed}) note_check_off(id, reason);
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
