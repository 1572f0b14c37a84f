#include "layer/track/callbacks.hpp"

#include <memory>
#include <utility>

#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/waits.hpp"

namespace clvet::track {
namespace {

struct EventCallback {
  call::SetEventCallback call;
  std::shared_ptr<const Event> event;
  std::list<Position>::iterator registration;
};

void retire_callback(const EventCallback& callback) {
  DestroyedObjects destroyed;
  {
    const WritableState state;
    state->awaited_by_callbacks.erase(callback.registration);
    state->drop_hold(*callback.event, destroyed);
  }
  for (const auto& object : destroyed) notify_observers(ObjectDestroyed{*object});
}

void CL_CALLBACK on_event(cl_event handle, cl_int status, void* data) {
  const std::unique_ptr<EventCallback> callback(static_cast<EventCallback*>(data));
  const bool outer = std::exchange(this_thread.in_event_callback, true);
  catch_exceptions([&] {
    const Event& event = *callback->event;
    WritableState()->edit(event).lent = true;
    if (status <= CL_COMPLETE) complete({&event.position, 1}, true);
    if (status < 0 && !event.gate) check_and_report(CommandFailed{event, status});
  });
  {
    const Inside application(false);
    callback->call.pfn_notify(handle, status, callback->call.user_data);
  }
  catch_exceptions([&] { retire_callback(*callback); });
  this_thread.in_event_callback = outer;
}

template <class Handle>
struct DestructorCallback {
  void(CL_CALLBACK* function)(Handle, void*);
  void* data;
  std::shared_ptr<const Memory> memory;
};

/// A memory object is destroyed only after the commands that use it.
void complete_uses_of(const Memory& memory) {
  std::vector<Position> positions;
  {
    const LockedState lock;
    for (const Use& use : memory.storage->uses) {
      if (use.memory_serial == memory.serial || !memory.parent) positions.push_back(use.position);
    }
  }
  complete(positions, true);
}

template <class Handle>
void CL_CALLBACK on_destruction(Handle handle, void* data) {
  const std::unique_ptr<DestructorCallback<Handle>> callback(static_cast<DestructorCallback<Handle>*>(data));
  if (callback->memory) catch_exceptions([&] { complete_uses_of(*callback->memory); });
  const Inside application(false);
  callback->function(handle, callback->data);
}

template <class Handle, class Call>
cl_int forward_destructor(Call call, const Dispatch& next, std::shared_ptr<const Memory> memory = nullptr) {
  auto* callback = new (std::nothrow) DestructorCallback<Handle>{call.pfn_notify, call.user_data, std::move(memory)};
  if (callback != nullptr && call.pfn_notify != nullptr) {
    call.pfn_notify = on_destruction<Handle>;
    call.user_data = callback;
  }
  const cl_int status = call.forward(next);
  if (status != CL_SUCCESS || call.pfn_notify == nullptr) delete callback;
  return status;
}

struct FreeCallback {
  call::EnqueueSVMFree call;
  Position position;
};

void CL_CALLBACK on_svm_free(cl_command_queue queue, cl_uint count, void* pointers[], void* data) {
  const std::unique_ptr<FreeCallback> callback(static_cast<FreeCallback*>(data));
  catch_exceptions([&] { complete({&callback->position, 1}, true); });
  const Inside application(false);
  callback->call.pfn_free_func(queue, count, pointers, callback->call.user_data);
}

}  // namespace

cl_int forward(call::SetEventCallback call, const Dispatch& next) {
  EventCallback* callback = nullptr;
  catch_exceptions([&] {
    const WritableState state;
    auto event = state->share<Event>(call.event);
    if (!event || call.pfn_notify == nullptr) return;
    auto& awaited = state->awaited_by_callbacks;
    callback = new EventCallback{call, event, awaited.insert(awaited.end(), event->position)};
    ++state->edit(*event).holders;
  });
  if (callback == nullptr) return call.forward(next);

  call.pfn_notify = on_event;
  call.user_data = callback;
  const cl_int status = call.forward(next);
  if (status != CL_SUCCESS) {
    catch_exceptions([&] { retire_callback(*callback); });
    delete callback;
  }
  return status;
}

cl_int forward(call::SetMemObjectDestructorCallback call, const Dispatch& next) {
  auto memory = LockedState()->share<Memory>(call.memobj);
  return forward_destructor<cl_mem>(call, next, std::move(memory));
}

cl_int forward(call::SetContextDestructorCallback call, const Dispatch& next) {
  return forward_destructor<cl_context>(call, next);
}

cl_int forward(call::SetProgramReleaseCallback call, const Dispatch& next) {
  return forward_destructor<cl_program>(call, next);
}

cl_int submit(call::EnqueueSVMFree call, const Dispatch& next, const Command& command) {
  auto* callback = call.pfn_free_func != nullptr ? new (std::nothrow) FreeCallback{call, command.position} : nullptr;
  if (callback == nullptr) return call.forward(next);
  call.pfn_free_func = on_svm_free;
  call.user_data = callback;
  const cl_int status = call.forward(next);
  if (status != CL_SUCCESS) delete callback;
  return status;
}

}  // namespace clvet::track
