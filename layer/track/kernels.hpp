// Kernels and their arguments.
#pragma once

#include <cstring>
#include <memory>
#include <utility>

#include "layer/model/events.hpp"
#include "layer/model/finding.hpp"

namespace clvet::track {

/// Waits for the analysis of its program.
std::shared_ptr<Kernel> read_kernel(cl_kernel handle);

void succeeded(const call::CreateKernel& call, cl_kernel kernel);
void succeeded(const call::CreateKernelsInProgram& call, cl_int);
void succeeded(const call::CloneKernel& call, cl_kernel kernel);
void succeeded(const call::SetKernelExecInfo& call, cl_int);

/// The handle among the arguments of clSetKernelArg, if the parameter takes one. Where its kind is not known, it does
/// when the bytes are those of a known memory object or sampler.
std::optional<ArgumentHandle> handle_in_argument(const State& state, const call::SetKernelArg& call);

void begin(call::SetKernelArg& call, State& state, Findings& found);
void begin(call::SetKernelArgSVMPointer& call, State& state, Findings& found);
void ended(const call::SetKernelArg& call, const CallFrame& frame);
void ended(const call::SetKernelArgSVMPointer& call, const CallFrame& frame);

// For the short way through clSetKernelArg, in this order.

/// Whether this thread alone uses the kernel, and the driver has taken a value of this size for the argument.
inline bool can_set_again(const Kernel& kernel, const call::SetKernelArg& call) {
  if (!kernel.usable() || kernel.sole_thread != thread_number() || call.arg_index >= kernel.arguments.size())
    return false;
  const KernelArgument& argument = kernel.arguments[call.arg_index];
  const bool has_bytes = argument.kind == KernelArgument::Kind::value || argument.kind == KernelArgument::Kind::object;
  return has_bytes && argument.thread == this_thread.number && call.arg_value != nullptr &&
         call.arg_size == argument.size && argument.failed_status == CL_SUCCESS;
}

inline bool has_value(const KernelArgument& argument, const call::SetKernelArg& call) {
  if (argument.object && !argument.object->usable()) return false;
  return std::memcmp(argument.bytes.data(), call.arg_value, call.arg_size) == 0;
}

/// Whether a driver that took the present value will take this one: both are plain values, or both usable buffers.
bool is_like_present_value(const KernelArgument& argument, const std::optional<ArgumentHandle>& handle);

void replace_value(KernelArgument& argument, const call::SetKernelArg& call,
                   const std::optional<ArgumentHandle>& handle);

inline void note_set_again(KernelArgument& argument, CallStack call_stack) {
  argument.previous_stack = std::exchange(argument.call_stack, call_stack);
  argument.launched = false;
}

/// An extension has set this argument to something that clvet cannot see.
void set_opaque_argument(State& state, const void* kernel, uint32_t index);

}  // namespace clvet::track
