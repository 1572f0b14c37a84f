// These rules cover wait lists, user events and profiling.
#include "checks/calls/common/shared_rules.hpp"

namespace clvet::checks::invalid_argument::events {
namespace {

constexpr Rule kWaitList{
    "clEnqueue*Buffer* clEnqueue*Image* clEnqueueSVM* clEnqueue*Kernel clEnqueueTask "
    "clEnqueue*Object* clEnqueue*WithWaitList",
    CL_INVALID_EVENT_WAIT_LIST, "event_wait_list must be NULL exactly when num_events_in_wait_list is 0"};
constexpr Rule kSomeEvents{"clWaitForEvents clEnqueueWaitForEvents", CL_INVALID_VALUE,
                           "a wait needs a list with at least one event"};
constexpr Rule kMarkerEvent{"clEnqueueMarker", CL_INVALID_VALUE, "a marker needs a place for its event"};
constexpr Rule kIsUserEvent{"clSetUserEventStatus", CL_INVALID_EVENT,
                            "only an event from clCreateUserEvent can be set"};
constexpr Rule kFinalStatus{"clSetUserEventStatus", CL_INVALID_VALUE,
                            "a user event can be set to CL_COMPLETE or to a negative error"};
constexpr Rule kSetOnce{"clSetUserEventStatus", CL_INVALID_OPERATION, "a user event can be set only once"};
constexpr Rule kProfiledQueue{"clGetEventProfilingInfo", CL_PROFILING_INFO_NOT_AVAILABLE,
                              "only commands of a queue with CL_QUEUE_PROFILING_ENABLE have times"};
constexpr Rule kProfiledComplete{"clGetEventProfilingInfo", CL_PROFILING_INFO_NOT_AVAILABLE,
                                 "a command has times only once it is complete"};

template <class Call>
void on_wait_list(const Call& call, const State&, Findings& out) {
  if ((call.event_wait_list == nullptr) == (call.num_events_in_wait_list == 0)) return;
  check_optional_list(out, kWaitList, "event_wait_list", call.event_wait_list, "num_events_in_wait_list",
                      call.num_events_in_wait_list);
  if (call.event == nullptr && call.num_events_in_wait_list == 0) {
    out.list.back().advise("pass NULL for an empty list; the place for the command's own event is the next argument");
  }
}

template <class... Calls>
void listen_to_wait_lists(Listener& listener) {
  (listener.on(on_wait_list<Calls>), ...);
}

template <class Call>
void on_wait(const Call& call, const State&, Findings& out) {
  check_required_list(out, kSomeEvents, "event_list", call.event_list, "num_events", call.num_events);
}

void on_marker(const call::EnqueueMarker& call, const State&, Findings& out) {
  require_pointer(out, kMarkerEvent, "event", call.event);
}

void on_user_status(const call::SetUserEventStatus& call, const State& state, Findings& out) {
  const Event& event = *state.find<Event>(call.event);
  if (!event.gate && event.queue() != nullptr) {
    report(out, kIsUserEvent, "{} belongs to a command", event.describe()).about(event);
  } else if (call.execution_status > CL_COMPLETE) {
    report(out, kFinalStatus, "execution_status is {}", describe_constant("status", call.execution_status));
  } else if (event.gate && event.gate->open) {
    report(out, kSetOnce, "{} has been set already", event.describe())
        .advise("make a new user event for each round")
        .about(event);
  }
}

void on_profiling(const call::GetEventProfilingInfo& call, const State& state, Findings& out) {
  const Event& event = *state.find<Event>(call.event);
  const Queue* queue = event.queue();
  if (event.gate) {
    report(out, kProfiledQueue, "{} is a user event", event.describe()).about(event);
  } else if (queue == nullptr || event.adopted) {
    return;
  } else if ((queue->properties & CL_QUEUE_PROFILING_ENABLE) == 0) {
    report(out, kProfiledQueue, "{} comes from {}, which lacks CL_QUEUE_PROFILING_ENABLE", event.describe(),
           queue->describe())
        .about(*queue)
        .about(event);
  } else if (!state.order.is_complete(event.position.tick) && !state.unmodelled.ordering) {
    // The command may happen to be complete, so this is an error only when a user event holds it back.
    report(out, kProfiledComplete, "nothing has waited for the command of {}", event.describe())
        .as(Order::is_gated(event.position) ? Severity::error : Severity::warning)
        .advise("call clWaitForEvents or clFinish first")
        .about(event);
  }
}

}  // namespace

void listen(Listener& listener) {
  using namespace call;
  listen_to_wait_lists<
      EnqueueReadBuffer, EnqueueWriteBuffer, EnqueueCopyBuffer, EnqueueFillBuffer, EnqueueMapBuffer,
      EnqueueReadBufferRect, EnqueueWriteBufferRect, EnqueueCopyBufferRect, EnqueueReadImage, EnqueueWriteImage,
      EnqueueCopyImage, EnqueueFillImage, EnqueueMapImage, EnqueueCopyImageToBuffer, EnqueueCopyBufferToImage,
      EnqueueUnmapMemObject, EnqueueMigrateMemObjects, EnqueueNDRangeKernel, EnqueueTask, EnqueueNativeKernel,
      EnqueueMarkerWithWaitList, EnqueueBarrierWithWaitList, EnqueueSVMFree, EnqueueSVMMemcpy, EnqueueSVMMemFill,
      EnqueueSVMMap, EnqueueSVMUnmap, EnqueueSVMMigrateMem, EnqueueAcquireGLObjects, EnqueueReleaseGLObjects,
      EnqueueAcquireEGLObjectsKHR, EnqueueReleaseEGLObjectsKHR, EnqueueMemcpyINTEL, EnqueueMemFillINTEL,
      EnqueueMemsetINTEL, EnqueueMigrateMemINTEL, EnqueueMemAdviseINTEL, EnqueueCommandBufferKHR>(listener);
  listener.on(on_wait<WaitForEvents>);
  listener.on(on_wait<EnqueueWaitForEvents>);
  listener.on(on_marker);
  listener.on(on_user_status);
  listener.on(on_profiling);
}

}  // namespace clvet::checks::invalid_argument::events
