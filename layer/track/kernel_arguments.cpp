#include "layer/track/kernel_arguments.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "layer/report/tally.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/handles.hpp"
#include "layer/track/internal/bindings.hpp"
#include "layer/track/internal/writable_state.hpp"

namespace clvet::track {
namespace {

using ArgumentKind = KernelArgument::Kind;

std::optional<ObjectType> type_taken_by(const Parameter& parameter) {
  switch (parameter.kind) {
    case ParameterKind::value:
      return std::nullopt;
    case ParameterKind::sampler:
      return ObjectType::sampler;
    case ParameterKind::queue:
      return ObjectType::queue;
    default:
      if (parameter.space == AddressSpace::local) return std::nullopt;
      return ObjectType::memory;
  }
}

std::optional<ObjectType> type_guessed(const State& state, const Kernel& kernel, uint32_t index, const void* handle) {
  const cl_uint qualifier = kernel.qualifiers.empty() ? 0 : kernel.qualifiers[index];
  if (qualifier == CL_KERNEL_ARG_ADDRESS_GLOBAL || qualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT) {
    return ObjectType::memory;
  }
  std::optional<ObjectType> type;
  if (const Object* object = state.find_object(handle)) {
    type = object->type;
  } else if (const Tombstone* dead = state.find_tombstone(handle); dead != nullptr && qualifier == 0) {
    type = dead->type;
  }
  return type == ObjectType::memory || type == ObjectType::sampler ? type : std::nullopt;
}

bool is_local(const Kernel& kernel, const call::SetKernelArg& call) {
  if (const Parameter* parameter = kernel.parameter(call.arg_index)) return parameter->space == AddressSpace::local;
  if (!kernel.qualifiers.empty()) return kernel.qualifiers[call.arg_index] == CL_KERNEL_ARG_ADDRESS_LOCAL;
  return call.arg_value == nullptr && call.arg_size != sizeof(cl_mem);
}

/// Notes when a value replaces another thread's that was never launched.
void note_setter(ArgumentHistory& history, const KernelArgument& old, bool is_same_value) {
  const uint32_t thread = thread_number();
  if (history.thread != thread) {
    std::erase_if(history.displaced, [&](const auto& earlier) { return earlier.thread == thread; });
    if (history.thread != 0 && !history.launched && !is_same_value) {
      history.displaced.push_back({history.thread, old.call_stack});
    }
    history.thread = thread;
  }
  history.launched = false;
}

/// Says whether the driver has taken the argument.
bool leave_kernel(Kernel& kernel, cl_uint index, const CallFrame& frame) {
  if (kernel.thread_in_call != thread_number()) kernel.stack_in_call = frame.native_stack();
  kernel.thread_in_call = 0;
  kernel.note_thread();
  if (index >= kernel.parameter_count) return false;
  ArgumentHistory& history = kernel.history[index];
  history.failed_status = frame.status;
  history.passed_checks = frame.passed_checks && frame.status == CL_SUCCESS;
  if (frame.status != CL_SUCCESS) history.failed_stack = kernel.stack_in_call;
  return frame.status == CL_SUCCESS;
}

const KernelArgument& store_argument(State& state, Kernel& kernel, cl_uint index, KernelArgument value) {
  KernelArgument& argument = edit_bindings(state, kernel).arguments[index];
  note_setter(kernel.history[index], argument, argument.bytes == value.bytes && argument.size == value.size);
  argument = std::move(value);
  argument.call_stack = kernel.stack_in_call;
  return argument;
}

template <class Call>
void record_address(const Call& call, const CallFrame& frame, void* function) {
  const WritableState state;
  Kernel* kernel = state->find<Kernel>(call.kernel);
  if (kernel == nullptr || !leave_kernel(*kernel, call.arg_index, frame)) return;
  const auto* pointer = reinterpret_cast<const void*>(to_word(call.arg_value));
  store_argument(*state, *kernel, call.arg_index, argument_from(*state, pointer, {Call::kId, function}));
}

}  // namespace

std::optional<ArgumentHandle> handle_in_argument(const State& state, const call::SetKernelArg& call) {
  if (call.arg_value == nullptr || call.arg_size != sizeof(void*)) return std::nullopt;
  const Kernel* kernel = state.find<Kernel>(call.kernel);
  if (kernel == nullptr || call.arg_index >= kernel->parameter_count) return std::nullopt;
  const Parameter* parameter = kernel->parameter(call.arg_index);
  std::optional<ObjectType> type = parameter != nullptr ? type_taken_by(*parameter) : std::nullopt;
  if (parameter != nullptr && !type) return std::nullopt;

  const void* handle = nullptr;
  std::memcpy(&handle, call.arg_value, sizeof handle);
  if (!type) type = type_guessed(state, *kernel, call.arg_index, handle);
  if (!type) return std::nullopt;
  return ArgumentHandle{*kernel, call.arg_index, *type, classify(state, handle, *type), call.arg_value};
}

void enter_kernel(const LockedState& lock, cl_kernel handle) {
  Kernel& kernel = *WritableState::of(lock).find<Kernel>(handle);
  kernel.note_thread();
  kernel.thread_in_call = thread_number();
  kernel.stack_in_call = this_thread.frame->native_stack();
}

KernelArgument argument_from(const State& state, const Kernel& kernel, const call::SetKernelArg& call) {
  if (is_local(kernel, call)) return {.kind = ArgumentKind::local, .size = call.arg_size};
  KernelArgument argument{.kind = ArgumentKind::null, .size = call.arg_size};
  if (call.arg_value == nullptr) return argument;
  argument.bytes.assign(static_cast<const char*>(call.arg_value), call.arg_size);
  const std::optional<ArgumentHandle> handle = handle_in_argument(state, call);
  if (handle && handle->use.status == HandleUse::Status::null) return argument;
  if (handle && handle->use.sound()) store_object(argument, handle->use.object);
  argument.kind = argument.object ? ArgumentKind::object : ArgumentKind::value;
  return argument;
}

KernelArgument argument_from(const State& state, const void* pointer, KernelArgument::Setter setter) {
  KernelArgument argument{.kind = pointer != nullptr ? ArgumentKind::svm : ArgumentKind::null,
                          .size = sizeof pointer,
                          .bytes{reinterpret_cast<const char*>(&pointer), sizeof pointer},
                          .svm_pointer = pointer,
                          .setter = setter};
  store_object(argument, state.find_by_address_or_its_end(pointer));
  return argument;
}

void record_outcome(const call::SetKernelArg& call, const CallFrame& frame) {
  const WritableState state;
  Kernel* kernel = state->find<Kernel>(call.kernel);
  if (kernel == nullptr || !leave_kernel(*kernel, call.arg_index, frame)) return;
  const KernelArgument& stored = store_argument(*state, *kernel, call.arg_index, argument_from(*state, *kernel, call));
  notify_observers(ArgumentStored{*kernel, stored});
}

void record_outcome(const call::SetKernelArgSVMPointer& call, const CallFrame& frame) {
  record_address(call, frame, nullptr);
}

void record_outcome(const call::SetKernelArgMemPointerINTEL& call, const CallFrame& frame) {
  record_address(call, frame, reinterpret_cast<void*>(call.function));
}

void record_outcome(const call::SetKernelArgDevicePointerEXT& call, const CallFrame& frame) {
  record_address(call, frame, reinterpret_cast<void*>(call.function));
}

const Memory* successor_of(const KernelArgument& argument, const State& state) {
  if (argument.kind != ArgumentKind::svm || (argument.object && !argument.object->destroyed)) return nullptr;
  return state.find_by_address(argument.svm_pointer);
}

void rebind_svm_arguments(const Kernel& kernel, const LockedState& lock) {
  State& state = WritableState::of(lock);
  for (size_t index = 0; index < kernel.parameter_count; ++index) {
    if (const Memory* present = successor_of(kernel.bindings->arguments[index], state)) {
      edit_bindings(state, state.edit(kernel)).arguments[index].object = share(*present);
    }
  }
}

void set_opaque_argument(const void* handle, uint32_t index) {
  const WritableState state;
  Kernel* kernel = state->find<Kernel>(handle);
  if (kernel == nullptr || index >= kernel->parameter_count) return;
  edit_bindings(*state, *kernel).arguments[index] = {ArgumentKind::opaque};
  kernel->history[index] = {};
}

}  // namespace clvet::track
