// Ties twins to the application's calls: reports are read at its waits, and what twins hold goes when its objects do.
#include "layer/launch/twin/install.hpp"

#include <atomic>
#include <cstring>

#include "layer/launch/twin/allocations.hpp"
#include "layer/launch/twin/canaries.hpp"
#include "layer/launch/twin/crash_collector.hpp"
#include "layer/launch/twin/pending.hpp"
#include "layer/launch/twin/scratch.hpp"
#include "layer/launch/twin/variants.hpp"
#include "layer/launch/twin/workspace.hpp"
#include "layer/launch/twin/written.hpp"
#include "layer/model/events/postmortem.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::twin {
namespace {

// Nothing may block in a callback, so the reading is left to the end of the application's next call.
constinit std::atomic<bool> reading_is_due{false};

void on_completed(Completed& completed) {
  if (completed.in_callback || this_thread.in_event_callback) {
    reading_is_due = true;
  } else {
    collect_reports(Collect::awaited);
  }
}

void on_call_left(CallLeft&) {
  if (!reading_is_due.load(std::memory_order_relaxed) || this_thread.in_event_callback) return;
  reading_is_due = false;
  collect_reports(Collect::awaited);
}

void on_destroyed(ObjectDestroyed& destroyed) {
  const Object& object = destroyed.object;
  if (object.type == ObjectType::event || object.type == ObjectType::sampler || object.inherited) return;
  if (object.type == ObjectType::memory && settings().mode != Mode::deep) return;
  const bool may_block = !this_thread.in_event_callback;
  if (may_block && (object.type == ObjectType::queue || object.type == ObjectType::context))
    collect_reports(Collect::finished);
  if (object.type == ObjectType::context) abandon_reports(static_cast<const Context*>(&object));
  {
    const LockedState state;
    drop_twins_of(object);
    drop_allocation_table(object);
    drop_written_shadows(object);
    Scratch::drop(object);
    if (auto* workspace = object.attached.find<Workspace>()) *workspace = {};
  }
  run_deferred_releases();
}

void hide_references(void* answer, cl_uint ours) {
  cl_uint count = 0;
  std::memcpy(&count, answer, sizeof count);
  if (count > ours) count -= ours;
  std::memcpy(answer, &count, sizeof count);
}

void on_event_info(Returned<call::GetEventInfo>& returned) {
  const auto& call = returned.call;
  if (returned.result != CL_SUCCESS || call.param_name != CL_EVENT_REFERENCE_COUNT || call.param_value == nullptr)
    return;
  if (holds_event(call.event)) hide_references(call.param_value, 1);
}

void on_context_info(Returned<call::GetContextInfo>& returned) {
  const auto& call = returned.call;
  if (returned.result != CL_SUCCESS || call.param_name != CL_CONTEXT_REFERENCE_COUNT || call.param_value == nullptr)
    return;
  const auto context = LockedState()->share<Context>(call.context);
  if (context) hide_references(call.param_value, Workspace::references_held(*context));
  run_deferred_releases();
}

template <class Call>
void on_queue_made(Returned<Call>& made) {
  if (made.result != nullptr && count_queue(made.call.context)) collect_now();
}

}  // namespace

void install() {
  if (settings().mode == Mode::api) return;
  observe(on_completed);
  observe(on_call_left);
  observe(on_destroyed);
  observe(on_event_info);
  observe(on_context_info);
  observe<Exiting>([](Exiting&) { abandon_reports(nullptr); });
  observe<FatalSignalCaught>([](FatalSignalCaught&) { run_crash_collector(); });
  observe<Forked>([](Forked&) {
    forget_reports();
    forget_crash_collector();
  });
  watch_allocations();
  if (settings().mode != Mode::deep) return;
  observe(on_queue_made<call::CreateCommandQueue>);
  observe(on_queue_made<call::CreateCommandQueueWithProperties>);
  observe<Submitting>([](Submitting& submitting) { carry_shadow_through_copy(submitting.command); });
  observe<Enqueued>([](Enqueued& enqueued) { note_writes(enqueued.command); });
}

}  // namespace clvet::twin
