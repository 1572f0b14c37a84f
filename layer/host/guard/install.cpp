#include "layer/host/guard/install.hpp"

#include <pthread.h>

#include "layer/host/address_space/heap_blocks.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/host/guard/commands.hpp"
#include "layer/host/guard/guard_pages.hpp"
#include "layer/host/guard/memory_objects.hpp"
#include "layer/host/guard/process.hpp"
#include "layer/host/guard/range_table.hpp"
#include "layer/host/guard/svm.hpp"
#include "layer/host/heap.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/signal_chain.hpp"

namespace clvet::guard {
namespace {

constexpr int kBlocksWithOwnPages = 4096;

template <class Call>
void observe_call() {
  if constexpr (requires(Call call) { call.command_queue; }) {
    observe(on_forwarding<Call>);
    observe(on_returned<Call>);
  } else if constexpr (requires(Call call) { call.host_ptr; }) {
    observe(on_creating<Call>);
    observe(on_created<Call>);
  }
}

}  // namespace

void install() {
  if (!watches_accesses() && !finds_unwritten_bytes()) return;
  if (finds_unwritten_bytes() && !host::sees_heap())
    note_check_off(CheckId::uninitialized_read, "for uploads, because the heap cannot be seen");
  forbid_repeats();
  if (is_enabled(CheckId::host_access_in_flight)) host::give_blocks_own_pages(kBlocksWithOwnPages);
  host::set_guard_page_query(is_read_protected);
  signals::add_filter(is_guard_fault);
  pthread_atfork(nullptr, nullptr, lift_in_child_of_fork);
  if (watches_accesses()) observe_svm();
#define CLVET_CALL(name, result, parameters, arguments) observe_call<call::name>();
#include "generated/call_list.inc"
#undef CLVET_CALL
  observe_call<call::EnqueueMemcpyINTEL>();
  observe_call<call::EnqueueMemFillINTEL>();
  observe_call<call::EnqueueMemsetINTEL>();
  observe_call<call::EnqueueMigrateMemINTEL>();
  observe_call<call::EnqueueMemAdviseINTEL>();
  observe_call<call::CreateBufferWithPropertiesINTEL>();
  observe<CallEntered>([](CallEntered&) { report_violations(); });
  observe<CallLeft>([](CallLeft&) { report_violations(); });
  observe<Forwarding<call::SetUserEventStatus>>([](auto&) { before_user_event_is_set(LockedState()->order); });
  observe(on_completed);
  observe(on_destroyed);
  observe(on_exiting);
  observe(on_crash);
}

}  // namespace clvet::guard
