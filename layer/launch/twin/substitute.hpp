// Runs a kernel object of clvet's own in place of the application's.
#pragma once

#include "layer/launch/twin/owned_handle.hpp"
#include "layer/model/events.hpp"

namespace clvet::twin {

cl_int set_bindings(cl_kernel kernel, const KernelBindings& bindings);

/// Returns another object of the launch's kernel, with the snapshot's arguments. It is null when it cannot be made.
Owned<cl_kernel> copy_kernel(const Launch& launch);

/// Makes the call with this kernel, through the entry point that the application used.
cl_int enqueue_kernel(cl_kernel kernel, call::EnqueueNDRangeKernel call, const Command& command);

}  // namespace clvet::twin
