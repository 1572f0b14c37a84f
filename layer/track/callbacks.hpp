// The application's callbacks pass through trampolines, so that calls made in them are seen and what they imply is
// known.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::track {

cl_int forward(call::SetEventCallback call, const Dispatch& next);
cl_int forward(call::SetMemObjectDestructorCallback call, const Dispatch& next);
cl_int forward(call::SetContextDestructorCallback call, const Dispatch& next);
cl_int forward(call::SetProgramReleaseCallback call, const Dispatch& next);

/// Its callback shows that the command's predecessors are complete.
cl_int submit(call::EnqueueSVMFree call, const Dispatch& next, const Command& command);

/// A native kernel is a callback too. When it starts, the commands before it are complete.
cl_int submit(call::EnqueueNativeKernel call, const Dispatch& next, const Command& command);

/// Starts keeping what a context's destructor callback will need.
void install_callbacks();

}  // namespace clvet::track
