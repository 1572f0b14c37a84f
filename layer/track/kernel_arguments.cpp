#include <algorithm>
#include <cstring>

#include "layer/track/handles.hpp"
#include "layer/track/kernels.hpp"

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

void enter_kernel(State& state, cl_kernel handle) {
  Kernel& kernel = *state.find<Kernel>(handle);
  kernel.note_thread();
  kernel.thread_in_call = thread_number();
  kernel.stack_in_call = this_thread.frame->caller_stack();
}

/// The argument to fill in, or null when the call failed.
KernelArgument* leave_kernel(Kernel* kernel, cl_uint index, const CallFrame& frame) {
  if (kernel == nullptr) return nullptr;
  const CallStack call_stack = kernel->thread_in_call == thread_number() ? kernel->stack_in_call : frame.caller_stack();
  kernel->thread_in_call = 0;
  if (index >= kernel->arguments.size()) return nullptr;
  KernelArgument& argument = kernel->arguments[index];
  argument.failed_status = frame.status;
  if (frame.status != CL_SUCCESS) {
    argument.failed_stack = call_stack;
    return nullptr;
  }
  argument.previous_stack = std::exchange(argument.call_stack, call_stack);
  return &argument;
}

/// Stores the bytes, and notes when they replace another thread's that were never launched.
void store_bytes(KernelArgument& argument, std::string_view bytes, size_t size) {
  const uint32_t thread = thread_number();
  if (argument.thread != thread) {
    std::erase_if(argument.displaced, [&](const auto& earlier) { return earlier.thread == thread; });
    if (argument.thread != 0 && !argument.launched && (argument.bytes != bytes || argument.size != size)) {
      argument.displaced.push_back({argument.thread, argument.previous_stack});
    }
    argument.thread = thread;
  }
  argument.launched = false;
  argument.passed_checks = false;
  argument.size = size;
  argument.bytes.resize(bytes.size());
  std::ranges::copy(bytes, argument.bytes.begin());
}

void store_object(KernelArgument& argument, const Object* object) {
  if (argument.object.get() != object) argument.object = object != nullptr ? share(*object) : nullptr;
}

}  // namespace

std::optional<ArgumentHandle> handle_in_argument(const State& state, const call::SetKernelArg& call) {
  if (call.arg_value == nullptr || call.arg_size != sizeof(void*)) return std::nullopt;
  const Kernel* kernel = state.find<Kernel>(call.kernel);
  if (kernel == nullptr || call.arg_index >= kernel->arguments.size()) return std::nullopt;
  const Parameter* parameter = kernel->parameter(call.arg_index);
  std::optional<ObjectType> type = parameter != nullptr ? type_taken_by(*parameter) : std::nullopt;
  if (parameter != nullptr && !type) return std::nullopt;

  const void* handle = nullptr;
  std::memcpy(&handle, call.arg_value, sizeof handle);
  if (!type) type = type_guessed(state, *kernel, call.arg_index, handle);
  if (!type) return std::nullopt;
  return ArgumentHandle{*kernel, call.arg_index, *type, classify(state, handle, *type), call.arg_value};
}

void begin(call::SetKernelArg& call, State& state, Findings&) { enter_kernel(state, call.kernel); }

void begin(call::SetKernelArgSVMPointer& call, State& state, Findings&) { enter_kernel(state, call.kernel); }

void ended(const call::SetKernelArg& call, const CallFrame& frame) {
  const LockedState state;
  Kernel* kernel = state->find<Kernel>(call.kernel);
  KernelArgument* argument = leave_kernel(kernel, call.arg_index, frame);
  if (argument == nullptr) return;

  const bool local = is_local(*kernel, call);
  const bool has_value = call.arg_value != nullptr && !local;
  store_bytes(*argument, {static_cast<const char*>(call.arg_value), has_value ? call.arg_size : 0}, call.arg_size);
  const std::optional<ArgumentHandle> handle = handle_in_argument(*state, call);
  store_object(*argument, handle && handle->use.sound() ? handle->use.object : nullptr);

  if (local) {
    argument->kind = ArgumentKind::local;
  } else if (!has_value || (handle && handle->use.status == HandleUse::Status::null)) {
    argument->kind = ArgumentKind::null;
  } else {
    argument->kind = argument->object ? ArgumentKind::object : ArgumentKind::value;
  }
}

void ended(const call::SetKernelArgSVMPointer& call, const CallFrame& frame) {
  const LockedState state;
  KernelArgument* argument = leave_kernel(state->find<Kernel>(call.kernel), call.arg_index, frame);
  if (argument == nullptr) return;
  store_bytes(*argument, {reinterpret_cast<const char*>(&call.arg_value), sizeof call.arg_value}, sizeof(void*));
  argument->kind = call.arg_value != nullptr ? ArgumentKind::svm : ArgumentKind::null;
  argument->svm_pointer = call.arg_value;
  store_object(*argument, state->find_svm_or_its_end(call.arg_value));
}

bool is_like_present_value(const KernelArgument& argument, const std::optional<ArgumentHandle>& handle) {
  if (!handle) return argument.kind == ArgumentKind::value;
  if (handle->use.status != HandleUse::Status::usable) return false;
  if (handle->use.object == argument.object.get()) return true;
  const auto is_buffer = [](const Object* object) {
    return object != nullptr && object->type == ObjectType::memory && static_cast<const Memory*>(object)->is_buffer();
  };
  return is_buffer(argument.object.get()) && is_buffer(handle->use.object);
}

void replace_value(KernelArgument& argument, const call::SetKernelArg& call,
                   const std::optional<ArgumentHandle>& handle) {
  std::memcpy(argument.bytes.data(), call.arg_value, call.arg_size);
  if (handle) store_object(argument, handle->use.object);
  argument.passed_checks = true;
}

void set_opaque_argument(State& state, const void* handle, uint32_t index) {
  Kernel* kernel = state.find<Kernel>(handle);
  if (kernel == nullptr || index >= kernel->arguments.size()) return;
  kernel->arguments[index] = {ArgumentKind::opaque};
}

}  // namespace clvet::track
