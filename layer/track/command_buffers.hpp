// Command buffers are not checked. They are followed only so far that one takes its place on its own queue, and may
// write the memory that its commands name and no other.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::track {

void record(const call::CreateCommandBufferKHR& call, void* command_buffer);
cl_int forward(call::EnqueueCommandBufferKHR call, const Dispatch& next);

/// Notes what a function names whose first argument is a command buffer. It ignores any other function.
void note_command_buffer_call(const call::UnknownExtension& call, cl_int status);

}  // namespace clvet::track
