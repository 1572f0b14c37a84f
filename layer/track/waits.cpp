#include "layer/track/waits.hpp"

#include <cstring>

#include "layer/report/deferred_findings.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/lifetimes.hpp"

namespace clvet::track {
namespace {

void complete_event(cl_event handle, cl_int status) {
  const auto event = LockedState()->share<Event>(handle);
  if (!event) return;
  complete({&event->position, 1});
  if (status < 0 && !event->gate) check_and_report(CommandFailed{*event, status});
}

/// The event of a command buffer is a marker's if clvet has enqueued the commands itself.
void disguise_marker(const call::GetEventInfo& call) {
  const LockedState state;
  const Event* event = state->find<Event>(call.event);
  if (event == nullptr || event->made.call != CallId::EnqueueCommandBufferKHR) return;
  const cl_command_type type = CL_COMMAND_COMMAND_BUFFER_KHR;
  std::memcpy(call.param_value, &type, sizeof type);
}

}  // namespace

void complete(std::span<const Position> positions, bool in_callback) {
  {
    const WritableState state;
    for (const Position& position : positions) state->order.complete(position);
  }
  notify_observers(Completed{in_callback});
}

void record(const call::CreateUserEvent& call, cl_event handle) {
  auto event = std::make_shared<Event>();
  event->handle = handle;
  event->made = this_thread.frame->call_stack();
  const auto gate = std::make_shared<Gate>();
  gate->made = event->made;
  event->gate = gate;
  event->position = Order::position_of(gate);
  const WritableState state;
  event->context = state->share<Context>(call.context);
  add_to(*state, event, "event");
  gate->event_number = event->label.number;
}

void begin(const call::SetUserEventStatus& call, const LockedState& lock, Aftermath& aftermath) {
  State& state = WritableState::of(lock);
  const Event& event = *state.find<Event>(call.event);
  if (!event.gate || event.gate->open || call.execution_status > CL_COMPLETE) return;
  review_deferred_findings(state);
  Gate& gate = state.edit(*event.gate);
  if (call.execution_status < 0) {
    fail_gate(gate);
    drop_findings_behind_failed_gates();
  }
  open_gate(gate);
  release_deferred_findings(aftermath.found);
}

void record(const call::GetEventInfo& call, cl_int status_of_call) {
  record_query(call, status_of_call);
  if (call.param_name == CL_EVENT_COMMAND_TYPE && call.param_value != nullptr) disguise_marker(call);
  cl_int status = CL_QUEUED;
  if (call.param_name == CL_EVENT_COMMAND_EXECUTION_STATUS && call.param_value != nullptr) {
    std::memcpy(&status, call.param_value, sizeof status);
  }
  if (status <= CL_COMPLETE) complete_event(call.event, status);
}

void record(const call::GetEventProfilingInfo& call, cl_int) {
  const bool is_final = call.param_name == CL_PROFILING_COMMAND_END || call.param_name == CL_PROFILING_COMMAND_COMPLETE;
  if (is_final && call.param_value != nullptr) complete_event(call.event, CL_COMPLETE);
}

void add_awaited(const call::Finish& call, const LockedState& lock, std::pmr::vector<Position>& positions) {
  State& state = WritableState::of(lock);
  positions.push_back(state.order.end_of(state.find<Queue>(call.command_queue)->timeline));
}

void add_awaited(const call::WaitForEvents& call, const LockedState& state, std::pmr::vector<Position>& positions) {
  for (cl_uint index = 0; call.event_list != nullptr && index < call.num_events; ++index) {
    positions.push_back(state->find<Event>(call.event_list[index])->position);
  }
}

}  // namespace clvet::track
