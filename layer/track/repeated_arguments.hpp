// Tracks a call that sets an argument as its thread has done before, with a value that the driver is sure to take.
#pragma once

#include <concepts>
#include <cstring>

#include "layer/model/events.hpp"
#include "layer/model/kernel.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/call_frame.hpp"
#include "layer/runtime/stack_cache.hpp"

namespace clvet::track {

/// Each thread remembers the kernel of its last repeat, since the arguments and the launch come one after another.
struct LatestKernel {
  cl_kernel handle = nullptr;
  uint64_t epoch = UINT64_MAX;
  const Kernel* record = nullptr;
};
constinit inline thread_local LatestKernel latest_kernel __attribute__((tls_model("initial-exec")));

/// Returns null unless the kernel is usable, and no other thread has used it since this one did.
inline const Kernel* kernel_of_this_thread(const State& state, cl_kernel handle) {
  if (latest_kernel.handle != handle || latest_kernel.epoch != state.handle_epoch()) {
    const Kernel* found = state.find<Kernel>(handle);
    if (found == nullptr) return nullptr;
    latest_kernel = {handle, state.handle_epoch(), found};
  }
  const Kernel* kernel = latest_kernel.record;
  if (!kernel->usable()) return nullptr;
  return kernel->last_thread == this_thread.number && kernel->thread_in_call == 0 ? kernel : nullptr;
}

template <class Call>
concept RepeatableArgument =
    std::same_as<Call, call::SetKernelArg> || std::same_as<Call, call::SetKernelArgSVMPointer> ||
    std::same_as<Call, call::SetKernelArgMemPointerINTEL>;

inline bool has_same_shape(const KernelArgument& argument, const call::SetKernelArg& call) {
  return argument.kind != KernelArgument::Kind::svm && argument.size == call.arg_size &&
         argument.bytes.empty() == (call.arg_value == nullptr);
}

inline bool has_same_value(const KernelArgument& argument, const call::SetKernelArg& call) {
  // A constant size lets the compiler compare in place.
  const char* bytes = argument.bytes.data();
  if (argument.bytes.size() == sizeof(cl_mem)) return std::memcmp(bytes, call.arg_value, sizeof(cl_mem)) == 0;
  if (argument.bytes.size() == sizeof(cl_int)) return std::memcmp(bytes, call.arg_value, sizeof(cl_int)) == 0;
  return argument.bytes.empty() || std::memcmp(bytes, call.arg_value, call.arg_size) == 0;
}

// These two are for the calls that take an address.
bool has_same_shape(const KernelArgument& argument, const auto& call) {
  return argument.kind == KernelArgument::Kind::svm && argument.setter.call == call.kId && argument.object != nullptr;
}

bool has_same_value(const KernelArgument& argument, const auto& call) { return argument.svm_pointer == call.arg_value; }

/// A repeat has no frame unless it runs checks, which may ask for the call in progress.
struct FramelessCall {
  const Dispatch& next;
  const Caller& caller;
  CallStack place;
};

/// Runs the checks that no repeat may skip. If the value or the place is new it is stored, unless a check objects or
/// the driver might.
template <class Call>
bool check_repeated_argument(const Call& call, const FramelessCall& origin, const Kernel& kernel, bool is_new,
                             const LockedState& lock);

struct SetArgument {
  const Kernel* kernel = nullptr;
  const KernelArgument* argument = nullptr;
};

/// Records the value before the driver has it. If the call is no repeat, it changes nothing and returns nulls. The lock
/// may be shared.
template <RepeatableArgument Call>
SetArgument repeat_argument(const Call& call, const Dispatch& next, const Caller& caller, const LockedState& lock) {
  const Kernel* kernel = kernel_of_this_thread(*lock, call.kernel);
  if (kernel == nullptr || call.arg_index >= kernel->parameter_count) return {};
  const ArgumentHistory& history = kernel->history[call.arg_index];
  const KernelArgument* argument = &kernel->bindings->arguments[call.arg_index];
  if (!history.passed_checks || history.thread != kernel->last_thread || !has_same_shape(*argument, call)) return {};

  const CallStack place = native_stack_from(Call::kId, caller);
  const bool is_alive = !argument->object || argument->object->usable();
  const bool is_new = !is_alive || argument->call_stack != place || !has_same_value(*argument, call);
  if (is_new || lock->has_used_stack_memory) {
    if (!check_repeated_argument(call, {next, caller, place}, *kernel, is_new, lock)) return {};
    argument = &kernel->bindings->arguments[call.arg_index];
  }
  history.launched = false;
  return {kernel, argument};
}

}  // namespace clvet::track
