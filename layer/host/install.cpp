#include "layer/host/install.hpp"

#include "layer/host/address_space/heap_blocks.hpp"
#include "layer/host/address_space/heap_map.hpp"
#include "layer/host/deallocation.hpp"
#include "layer/host/use_tracking.hpp"
#include "layer/host/usm_quarantine.hpp"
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
  if (!sees_heap() && !heap_map.is_incomplete())
    note_heap_checks_off("for the heap, because the program has another allocator");
  observe(record_uses_of_command);
  observe(record_use_of_object);
  install_usm_quarantine();
  observe<Forked>([](Forked&) { forget_memory_uses(); });
  observe<Exiting>([](Exiting&) { set_checks_deallocations(false); });
  observe<Exiting>([](Exiting&) {
    if (heap_map.is_incomplete()) note_heap_checks_off("for part of the heap, because address space ran out");
  });
  set_checks_deallocations(true);
}

}  // namespace clvet::host
