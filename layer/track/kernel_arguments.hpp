// Tracks the setting of a kernel's arguments.
#pragma once

#include "layer/track/tracker.hpp"

namespace clvet::track {

/// Returns the handle among the arguments of clSetKernelArg, if the parameter takes one. A parameter of unknown kind is
/// taken to do so when the bytes are those of a known memory object or sampler.
std::optional<ArgumentHandle> handle_in_argument(const State& state, const call::SetKernelArg& call);

void enter_kernel(const LockedState& lock, cl_kernel handle);

template <class Call>
void begin_argument(const Call& call, const LockedState& lock, Aftermath& /*aftermath*/) {
  enter_kernel(lock, call.kernel);
}

void record_outcome(const call::SetKernelArg& call, const CallFrame& frame);
void record_outcome(const call::SetKernelArgSVMPointer& call, const CallFrame& frame);
void record_outcome(const call::SetKernelArgMemPointerINTEL& call, const CallFrame& frame);
void record_outcome(const call::SetKernelArgDevicePointerEXT& call, const CallFrame& frame);

/// These return what an argument holds once it has been set. The index must be one of the kernel's.
KernelArgument argument_from(const State& state, const Kernel& kernel, const call::SetKernelArg& call);
KernelArgument argument_from(const State& state, const void* pointer, KernelArgument::Setter setter);

/// Returns the memory that now lies at the address of an argument which has none, or whose own is gone.
const Memory* successor_of(const KernelArgument& argument, const State& state);

/// An SVM argument is only an address. If its allocation is gone, this points it at the one that lies there now.
void rebind_svm_arguments(const Kernel& kernel, const LockedState& lock);

/// Notes that this argument now holds something that clvet cannot see.
void set_opaque_argument(const void* kernel, uint32_t index);

}  // namespace clvet::track
