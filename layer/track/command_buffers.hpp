// Keeps the command buffers and the order of their commands. Call these with no lock held.
#pragma once

#include <optional>
#include <span>

#include "layer/model/command_buffer.hpp"
#include "layer/model/events.hpp"

namespace clvet::track {

void record(const call::CreateCommandBufferKHR& call, void* command_buffer);
void record(const call::FinalizeCommandBufferKHR& call, cl_int);
void record(const call::RetainCommandBufferKHR& call, cl_int);
cl_int forward(call::ReleaseCommandBufferKHR call, const Dispatch& next);

/// Returns nothing for a command buffer that was made out of clvet's sight.
std::optional<CommandBuffer> copy_of_command_buffer(const void* handle);

/// Holds the arguments that every clCommand* function has.
struct Recording {
  const void* command_buffer;
  cl_command_queue queue;  // may be null
  std::span<const cl_uint> waits;
  const cl_uint* sync_point;
  void* const* mutable_handle;
};

/// Returns the queue that the command is for, or null if the buffer is unknown or has no such queue.
cl_command_queue queue_of(const Recording& recording);

bool is_mutable(const void* command_buffer);

// The driver has taken these.
void add_command(const Recording& recording, StoredCommand command);
void add_barrier(const Recording& recording);

struct MutableCommand {
  size_t index;
  StoredCommand command;
};

std::optional<MutableCommand> find_mutable_command(const void* command_buffer, const void* mutable_handle);
void replace_command(const void* command_buffer, size_t index, StoredCommand command);

/// Unknown commands may have written this memory before the known ones read it.
void note_written(const std::set<std::shared_ptr<const Memory>>& memory);

/// The buffer has changed in a way that clvet could not follow.
void note_unknown_update(const void* command_buffer);

/// Notes what an unknown function names whose first argument is a command buffer. It ignores any other function.
void note_command_buffer_call(const call::UnknownExtension& call, cl_int status);

}  // namespace clvet::track
