#include "layer/track/repeated_arguments.hpp"

#include <algorithm>

#include "layer/model/check_hooks.hpp"
#include "layer/model/kernel.hpp"
#include "layer/track/internal/bindings.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/kernel_arguments.hpp"
#include "layer/track/refusals.hpp"

namespace clvet::track {
namespace {

/// Says whether a driver that took the present value will take this one: both are plain values, or both usable buffers.
bool is_like_present_value(const KernelArgument& argument, const std::optional<ArgumentHandle>& handle) {
  if (!handle) return argument.kind == KernelArgument::Kind::value || argument.bytes.empty();
  if (handle->use.status != HandleUse::Status::usable) return false;
  if (handle->use.object == argument.object.get()) return true;
  const auto is_buffer = [](const Object* object) {
    return object != nullptr && object->type == ObjectType::memory && static_cast<const Memory*>(object)->is_buffer();
  };
  return is_buffer(argument.object.get()) && is_buffer(handle->use.object);
}

[[gnu::noinline]] bool store_object_if_good(const call::SetKernelArg& call, State& state, Kernel& kernel) {
  const std::optional<ArgumentHandle> handle = handle_in_argument(state, call);
  if (!is_like_present_value(kernel.bindings->arguments[call.arg_index], handle) || refusal(call, state)) return false;
  if ((handle && !passes_checks(*handle, state)) || !passes_repeat_checks(ArgumentValue{kernel, call}, state))
    return false;
  if (handle) store_object(edit_bindings(state, kernel).arguments[call.arg_index], handle->use.object);
  return true;
}

bool store_if_good(const call::SetKernelArg& call, CallStack place, State& state, Kernel& kernel) {
  // What the host's struct looks like is worked out anew for each place that passes one.
  if (kernel.bindings->arguments[call.arg_index].call_stack != place && kernel.takes_struct(call.arg_index))
    return false;
  const bool may_be_handle = call.arg_size == sizeof(cl_mem);
  if (!(may_be_handle ? store_object_if_good(call, state, kernel)
                      : passes_repeat_checks(ArgumentValue{kernel, call}, state)))
    return false;
  KernelArgument& argument = edit_bindings(state, kernel).arguments[call.arg_index];
  std::copy_n(static_cast<const char*>(call.arg_value), argument.bytes.size(), argument.bytes.data());
  argument.call_stack = place;
  return true;
}

bool store_if_good(const auto& call, CallStack place, State& state, Kernel& kernel) {
  if (kernel.takes_struct(call.arg_index) || !state.find_svm(call.arg_value) || !passes_repeat_checks(call, state))
    return false;
  KernelArgument& argument = edit_bindings(state, kernel).arguments[call.arg_index];
  argument = argument_from(state, call.arg_value, argument.setter);
  argument.call_stack = place;
  return true;
}

}  // namespace

template <class Call>
[[gnu::noinline, gnu::flatten]] bool check_repeated_argument(const Call& call, const FramelessCall& origin,
                                                             const Kernel& kernel, bool is_new,
                                                             const LockedState& lock) {
  const auto words = call.words();
  const CallFrame frame(Call::kId, words, origin.next, origin.caller);
  State& state = WritableState::of(lock);
  if (state.has_used_stack_memory && !passes_checks(CallRepeated{}, state)) return false;
  return !is_new || store_if_good(call, origin.place, state, state.edit(kernel));
}

template bool check_repeated_argument(const call::SetKernelArg&, const FramelessCall&, const Kernel&, bool,
                                      const LockedState&);
template bool check_repeated_argument(const call::SetKernelArgSVMPointer&, const FramelessCall&, const Kernel&, bool,
                                      const LockedState&);
template bool check_repeated_argument(const call::SetKernelArgMemPointerINTEL&, const FramelessCall&, const Kernel&,
                                      bool, const LockedState&);

}  // namespace clvet::track
