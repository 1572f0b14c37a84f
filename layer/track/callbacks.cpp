#include "layer/track/callbacks.hpp"

#include <algorithm>
#include <cstring>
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

/// It ends the callback's hold on its event even if the application throws.
class RunningEventCallback {
 public:
  explicit RunningEventCallback(void* data) : callback(static_cast<EventCallback*>(data)) {}
  ~RunningEventCallback() {
    catch_exceptions([&] { retire_callback(*callback); });
    this_thread.in_event_callback = outer_;
  }

  const std::unique_ptr<EventCallback> callback;

 private:
  const bool outer_ = std::exchange(this_thread.in_event_callback, true);
};

void CL_CALLBACK on_event(cl_event handle, cl_int status, void* data) {
  const RunningEventCallback running(data);
  const EventCallback& callback = *running.callback;
  catch_exceptions([&] {
    const Event& event = *callback.event;
    WritableState()->edit(event).lent = true;
    if (status <= CL_COMPLETE) complete({&event.position, 1}, true);
    if (status < 0 && !event.gate) check_and_report(CommandFailed{event, status});
  });
  call_application(callback.call.pfn_notify, handle, status, callback.call.user_data);
}

template <class Handle>
struct DestructorCallback {
  void(CL_CALLBACK* function)(Handle, void*);
  void* data;
  std::shared_ptr<const Object> object;
};

/// This is attached to a context. Its timeline follows every command of the context's destroyed queues.
struct DestroyedQueues {
  Timeline timeline;
  Position end;
};

void on_destroyed(ObjectDestroyed& destroyed) {
  const Object& object = destroyed.object;
  if (object.type != ObjectType::queue && object.type != ObjectType::context) return;
  const WritableState state;
  if (object.type == ObjectType::context) {
    if (auto* queues = object.attached.find<DestroyedQueues>()) state->order.retire(queues->timeline);
    return;
  }
  const Position end = state->order.end_of(state->edit(static_cast<const Queue&>(object)).timeline);
  if (end.tick != Tick{} && state->order.is_complete(end.tick)) return;
  auto& queues = object.context->attached.get<DestroyedQueues>();
  queues.end = state->order.append(queues.timeline, {&end, 1}, Fence::none);
}

/// A memory object is destroyed only after the commands that use it, and a context only after all of its commands.
std::vector<Position> commands_before_destruction(const Object& object) {
  std::vector<Position> positions;
  const LockedState lock;
  if (const auto* queues = object.attached.find<DestroyedQueues>()) positions.push_back(queues->end);
  if (object.type != ObjectType::memory) return positions;
  for (const Use& use : static_cast<const Memory&>(object).storage->uses) {
    if (use.memory_serial == object.serial || !object.parent) positions.push_back(use.position);
  }
  return positions;
}

template <class Handle>
void CL_CALLBACK on_destruction(Handle handle, void* data) {
  const std::unique_ptr<DestructorCallback<Handle>> callback(static_cast<DestructorCallback<Handle>*>(data));
  if (callback->object) catch_exceptions([&] { complete(commands_before_destruction(*callback->object), true); });
  call_application(callback->function, handle, callback->data);
}

template <class Handle, class Call>
cl_int forward_destructor(Call call, const Dispatch& next, std::shared_ptr<const Object> object = nullptr) {
  auto* callback = new (std::nothrow) DestructorCallback<Handle>{call.pfn_notify, call.user_data, std::move(object)};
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
  call_application(callback->call.pfn_free_func, queue, count, pointers, callback->call.user_data);
}

/// The driver copies this in front of a native kernel's arguments. Its size keeps their alignment.
struct alignas(128) NativeKernelHeader {
  void(CL_CALLBACK* function)(void*);
  bool has_arguments;
  std::list<Position>::iterator registration;
};

/// Until it has returned, the watchdog must expect a native kernel to set user events.
class NativeKernelRegistration {
 public:
  explicit NativeKernelRegistration(std::list<Position>::iterator registration) : registration_(registration) {}
  ~NativeKernelRegistration() { WritableState()->awaited_by_callbacks.erase(registration_); }

  /// Stands for all that the native kernel follows, but not for the kernel itself.
  Position predecessors() const {
    const LockedState lock;
    Position before = *registration_;
    --before.tick.sequence;
    return before;
  }

 private:
  std::list<Position>::iterator registration_;
};

void CL_CALLBACK on_native_kernel(void* block) {
  NativeKernelHeader header;
  std::memcpy(&header, block, sizeof header);
  const NativeKernelRegistration registration(header.registration);
  catch_exceptions([&] {
    const Position before = registration.predecessors();
    complete({&before, 1}, true);
  });
  call_application(header.function, header.has_arguments ? static_cast<char*>(block) + sizeof header : nullptr);
}

/// The driver has to refuse any other, and must see it as it was given.
bool is_well_formed(const call::EnqueueNativeKernel& call) {
  if (call.user_func == nullptr || (call.args == nullptr) != (call.cb_args == 0)) return false;
  if (call.num_mem_objects == 0) return call.mem_list == nullptr && call.args_mem_loc == nullptr;
  if (call.mem_list == nullptr || call.args_mem_loc == nullptr) return false;
  return std::ranges::all_of(std::span(call.args_mem_loc, call.num_mem_objects),
                             [&](const void* place) { return to_word(place) - to_word(call.args) < call.cb_args; });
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
  auto context = LockedState()->share<Context>(call.context);
  return forward_destructor<cl_context>(call, next, std::move(context));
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

cl_int submit(call::EnqueueNativeKernel call, const Dispatch& next, const Command& command) {
  if (!is_well_formed(call)) return call.forward(next);
  std::vector<char> block;
  std::vector<const void*> places;
  std::optional<NativeKernelHeader> header;
  catch_exceptions([&] {
    block.resize(sizeof(NativeKernelHeader) + call.cb_args);
    char* arguments = block.data() + sizeof(NativeKernelHeader);
    std::copy_n(static_cast<const char*>(call.args), call.cb_args, arguments);
    for (const void* place : std::span(call.args_mem_loc, call.num_mem_objects)) {
      places.push_back(arguments + (to_word(place) - to_word(call.args)));
    }
    const WritableState state;
    auto& awaited = state->awaited_by_callbacks;
    header = {call.user_func, call.args != nullptr, awaited.insert(awaited.end(), command.position)};
  });
  if (!header) return call.forward(next);

  std::memcpy(block.data(), &*header, sizeof *header);
  call.user_func = on_native_kernel;
  call.args = block.data();
  call.cb_args = block.size();
  if (!places.empty()) call.args_mem_loc = places.data();
  const cl_int status = call.forward(next);
  if (status != CL_SUCCESS) WritableState()->awaited_by_callbacks.erase(header->registration);
  return status;
}

void install_callbacks() { observe(on_destroyed); }

}  // namespace clvet::track
