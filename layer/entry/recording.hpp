// Checks and stores the commands that the application records in a command buffer.
#pragma once

#include <functional>

#include "layer/entry/recorded_calls.hpp"

namespace clvet {

/// `forward` hands the application's own call to the driver.
cl_int check_and_record(const track::Recording& recording, const CoreCommand& command,
                        const std::function<cl_int()>& forward);

/// The driver has taken a command for a queue that is none of its buffer's, or for an unknown buffer.
void note_unfollowed_command(const track::Recording& recording);

/// Lists what a command must keep alive, from its call and its launch. The state must be locked.
void list_objects(StoredCommand& recorded, const State& state);

template <class Call>
cl_int record_command(Call call, const Dispatch& next) {
  const track::Recording recording = recording_of(call);
  cl_command_queue queue = track::queue_of(recording);
  if (queue != nullptr)
    return check_and_record(recording, core_command_of(call, queue), [&] { return call.forward(next); });
  const cl_int status = call.forward(next);
  if (status == CL_SUCCESS) note_unfollowed_command(recording);
  return status;
}

template <class Call>
void record_barrier(const Call& call, cl_int /*status*/) {
  const track::Recording recording = recording_of(call);
  if (track::queue_of(recording) == nullptr) return note_unfollowed_command(recording);
  track::add_barrier(recording);
}

}  // namespace clvet
