#include "layer/host/install.hpp"

#include <unistd.h>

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

/// A driver's compiler grows the heap and leaves it full of holes, over which the application's next blocks scatter.
void populate_map_of_grown_heap() {
  constexpr uintptr_t kMostPopulated = 32 << 20;
  static std::atomic<uintptr_t> known_end = to_word(sbrk(0));
  const uintptr_t end = to_word(sbrk(0));
  const uintptr_t begin = known_end.exchange(end);
  if (begin < end) heap_map.populate({end - std::min(end - begin, kMostPopulated), end});
}

}  // namespace

void install() {
  if (!sees_heap() && !heap_map.is_incomplete())
    note_heap_checks_off("for the heap, because the program has another allocator");
  observe(record_uses_of_command);
  observe(record_use_of_object);
  install_usm_quarantine();
  populate_map_of_grown_heap();
  observe<Returned<call::BuildProgram>>([](auto&) { populate_map_of_grown_heap(); });
  observe<Returned<call::LinkProgram>>([](auto&) { populate_map_of_grown_heap(); });
  observe<Forked>([](Forked&) { forget_memory_uses(); });
  observe<Exiting>([](Exiting&) { set_checks_deallocations(false); });
  observe<Exiting>([](Exiting&) {
    if (heap_map.is_incomplete()) note_heap_checks_off("for part of the heap, because address space ran out");
  });
  set_checks_deallocations(true);
}

}  // namespace clvet::host
