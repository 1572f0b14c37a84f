#include "layer/host/guard/install.hpp"

#include <pthread.h>

#include "layer/host/guard/gaps.hpp"
#include "layer/host/guard/guard.hpp"
#include "layer/host/guard/host_copies.hpp"
#include "layer/host/guard/mappings.hpp"
#include "layer/host/guard/settle.hpp"
#include "layer/host/guard/svm.hpp"
#include "layer/host/guard/transfers.hpp"
#include "layer/host/guard/tripwires.hpp"
#include "layer/host/guard/watches.hpp"
#include "layer/host/guard/zones.hpp"
#include "layer/host/heap.hpp"
#include "layer/postmortem/crash/crash.hpp"
#include "layer/postmortem/crash/signals.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::guard {
namespace {

constexpr int kBlocksWithOwnPages = 4096;

bool watches_accesses() {
  return is_enabled(CheckId::host_access_in_flight) || is_enabled(CheckId::map_access_violation) ||
         is_enabled(CheckId::svm_unmapped_access);
}

bool finds_gaps() { return settings().mode == Mode::deep && is_enabled(CheckId::uninitialized_read); }

void before_command(const Command& command, call::EnqueueUnmapMemObject* unmap) {
  {
    const LockedState state;
    add_driver_uses(command);
    compare_host_copies(command);
    plan_marks(command, *state);
  }
  if (command.unmaps) close_mapping(command, unmap);
  report_strays();
}

/// Tells whether it is worth waiting for the command.
bool watch_command(const Command& command) {
  const LockedState state;
  keep_gaps_of_upload(command);
  if (!command.blocking) watch_transfer(command);
  if (!state->unmodelled.writes) watch_host_copies(command);
  if (command.maps) {
    const ByteRange mapped = command.maps->host_region.hull().shifted(to_word(command.maps->pointer));
    add_driver_use({.bytes = mapped, .tick = command.position.tick});
  }
  if ((command.maps || command.unmaps) && !command.accesses.empty()) {
    watch_unmapped_svm(*command.accesses.front().memory, *state);
  }
  return (command.maps && !command.maps->coherent) || holds_up_watches(command);
}

void after_command(const Command& command, bool accepted) {
  if (command.unmaps) retire_mapping(command, accepted);
  Outcome outcome = Outcome::rejected;
  if (accepted) {
    const bool is_worth_waiting = watch_command(command);
    outcome = command.blocking || (is_worth_waiting && settle(command)) ? Outcome::finished : Outcome::running;
  }
  if (command.maps && outcome == Outcome::finished) watch_mapping(command);
  const LockedState state;
  note_outcome(command, outcome, state->order);
  refresh_watches(state->order);
}

template <class Call>
void on_forwarding(Forwarding<Call>& event) {
  if constexpr (std::same_as<Call, call::EnqueueUnmapMemObject>) {
    before_command(*event.command, &event.call);
  } else if (event.command != nullptr) {
    before_command(*event.command, nullptr);
  }
}

template <class Call>
void on_returned(Returned<Call>& event) {
  if (event.command == nullptr) return;
  const bool accepted = event.frame.status == CL_SUCCESS;
  after_command(*event.command, accepted);
  if constexpr (std::is_pointer_v<ResultOf<Call>> && requires { event.call.map_flags; }) {
    if (accepted && event.command->maps) event.result = event.command->maps->pointer;
  }
}

/// The driver is about to copy this memory, or to take it for its own.
template <class Call>
void on_creating(Forwarding<Call>& event) {
  if (event.call.host_ptr == nullptr) return;
  ByteRange bytes = ByteRange::sized(to_word(event.call.host_ptr), 1);
  if constexpr (requires { event.call.size; }) bytes = ByteRange::sized(bytes.begin, event.call.size);
  {
    const LockedState lock;
    if ((event.call.flags & CL_MEM_COPY_HOST_PTR) != 0) check_given_memory(Region::of(bytes), Touch::read, true);
    add_driver_use({.bytes = bytes, .is_forwarded = true});  // a default tick ends it at the next refresh
  }
  report_strays();
}

template <class Call>
void on_created(Returned<Call>& event) {
  if (event.call.host_ptr == nullptr) return;
  const LockedState state;
  if (const Memory* memory = state->find<Memory>(event.result)) {
    if ((event.call.flags & CL_MEM_COPY_HOST_PTR) != 0 && memory->is_buffer())
      keep_gaps_of_copy(*memory, event.call.host_ptr);
    if (is_enabled(CheckId::host_access_in_flight)) note_host_copy(*memory, *state);
  }
  refresh_watches(state->order);
}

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

void on_completed(Completed& /*event*/) {
  const LockedState state;
  // An extension's commands may use any memory, and clvet cannot tell when.
  if (state->unmodelled.writes) {
    end_watches([](const Watch& watch) { return watch.target.is_svm || watch.ban() == Ban::reads; });
  }
  refresh_watches(state->order);
}

void on_destroyed(ObjectDestroyed& event) {
  if (event.object.type != ObjectType::memory) return;
  const auto& memory = static_cast<const Memory&>(event.object);
  const LockedState state;
  forget_host_copy(memory);
  retire_mappings_of(memory);
  // The driver may bring the host's copy up to date before it lets go.
  if (memory.host_pointer != nullptr) add_driver_use({.bytes = addresses_of_storage(memory), .is_forwarded = true});
  if (memory.host_pointer == nullptr) refresh_watches(state->order);
}

void on_exiting(Exiting& /*event*/) {
  {
    const LockedState lock;
    end_watches([](const Watch& watch) { return !watch.target.ends_with_command; });
  }
  report_strays();
  const LockedState lock;
  forget_watches();
}

void on_crash(crash::LastFindings& event) {
  HandlerLock::abandon();
  for (const StrayAccess& stray : take_strays()) run_checks(stray, event.state, event.found);
}

void lift_in_child_of_fork() {
  HandlerLock::abandon();
  forget_tripwires();
  remove_all_zones();
}

bool is_guard_fault(const siginfo_t& info, const ucontext_t& context) {
  if (info.si_signo == SIGTRAP) return handle_trap(info, context);
  return info.si_signo == SIGSEGV && handle_page_fault(info, context);
}

}  // namespace

void prepare_process() {
  if (!is_preloaded()) return;
  host::marks_new_blocks = finds_gaps();
  crash::needs_faults_delivered = watches_accesses();
}

void install() {
  if (!watches_accesses() && !finds_gaps()) return;
  if (finds_gaps() && !host::sees_heap())
    note_check_off(CheckId::uninitialized_read, "for uploads, because the heap cannot be seen");
  if (is_enabled(CheckId::host_access_in_flight)) host::own_page_blocks_left = kBlocksWithOwnPages;
  crash::fault_filter = is_guard_fault;
  pthread_atfork(nullptr, nullptr, lift_in_child_of_fork);
  if (watches_accesses()) observe_svm();
#define CLVET_CALL(name, result, parameters, arguments) observe_call<call::name>();
#include "generated/call_list.inc"
#undef CLVET_CALL
  observe<CallEntered>([](CallEntered&) { report_strays(); });
  observe<CallLeft>([](CallLeft&) { report_strays(); });
  observe<Forwarding<call::SetUserEventStatus>>([](auto&) { before_user_event_is_set(LockedState()->order); });
  observe(on_completed);
  observe(on_destroyed);
  observe(on_exiting);
  observe(on_crash);
}

}  // namespace clvet::guard
