#include "layer/track/command_buffers.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "common/base/forever.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/runtime/property_list.hpp"
#include "layer/track/holds.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/named_objects.hpp"

namespace clvet::track {
namespace {

struct TrackedBuffer : CommandBuffer {
  uint32_t references = 1;
  std::map<cl_uint, CommandIndices> sync_points;  // each with the commands that it stands for
  std::map<const void*, size_t> mutable_commands;
  CommandIndices barrier;                      // what the latest barrier waits for
  std::map<size_t, CommandIndices> latest_on;  // by in-order queue: what its next command follows
};

/// The state's lock guards them.
std::map<const void*, TrackedBuffer>& command_buffers() {
  static Forever<std::map<const void*, TrackedBuffer>> buffers;
  return *buffers;
}

TrackedBuffer* find_command_buffer(const void* handle) {
  const auto found = command_buffers().find(handle);
  return found != command_buffers().end() ? &found->second : nullptr;
}

size_t index_of_queue(const CommandBuffer& buffer, cl_command_queue queue) {
  if (queue == nullptr) return 0;
  return std::ranges::find(buffer.queues, queue, &Queue::id) - buffer.queues.begin();
}

CommandIndices predecessors_of(const Recording& recording, TrackedBuffer& buffer) {
  // An unknown command may order any two others, through sync points that clvet has not seen.
  if (buffer.has_unknown_commands) return buffer.last;
  CommandIndices after = buffer.barrier;
  const CommandIndices& latest = buffer.latest_on[index_of_queue(buffer, recording.queue)];
  after.insert(latest.begin(), latest.end());
  for (const cl_uint sync_point : recording.waits) {
    const auto found = buffer.sync_points.find(sync_point);
    if (found == buffer.sync_points.end()) return buffer.last;
    after.insert(found->second.begin(), found->second.end());
  }
  return after;
}

void note_done_by(const Recording& recording, TrackedBuffer& buffer, const CommandIndices& commands) {
  if (recording.sync_point != nullptr) buffer.sync_points[*recording.sync_point] = commands;
  const size_t queue = index_of_queue(buffer, recording.queue);
  if (!buffer.queues[queue]->timeline.out_of_order) buffer.latest_on[queue] = commands;
}

/// Returns what the buffer held, if this was its last reference.
std::vector<std::shared_ptr<const Object>> drop_buffer_reference(const void* handle) {
  const LockedState lock;
  TrackedBuffer* buffer = find_command_buffer(handle);
  if (buffer == nullptr || --buffer->references > 0) return {};
  std::vector<std::shared_ptr<const Object>> held;
  for (const auto& command : buffer->commands) held.insert(held.end(), command->held.begin(), command->held.end());
  held.insert(held.end(), buffer->queues.begin(), buffer->queues.end());
  command_buffers().erase(handle);
  return held;
}

}  // namespace

void record(const call::CreateCommandBufferKHR& call, void* command_buffer) {
  if (call.queues == nullptr || call.num_queues == 0) return;
  TrackedBuffer buffer;
  buffer.is_mutable = (PropertyList(call.properties).find(CL_COMMAND_BUFFER_FLAGS_KHR).value_or(0) &
                       CL_COMMAND_BUFFER_MUTABLE_KHR) != 0;
  for (cl_command_queue queue : std::span(call.queues, call.num_queues))
    buffer.queues.push_back(LockedState()->share<Queue>(queue));
  hold(std::vector<std::shared_ptr<const Object>>(buffer.queues.begin(), buffer.queues.end()));
  const LockedState lock;
  command_buffers()[command_buffer] = std::move(buffer);
}

void record(const call::FinalizeCommandBufferKHR& call, cl_int) {
  const LockedState lock;
  if (TrackedBuffer* buffer = find_command_buffer(call.command_buffer)) buffer->is_finalized = true;
}

void record(const call::RetainCommandBufferKHR& call, cl_int) {
  const LockedState lock;
  if (TrackedBuffer* buffer = find_command_buffer(call.command_buffer)) ++buffer->references;
}

cl_int forward(call::ReleaseCommandBufferKHR call, const Dispatch& next) {
  catch_exceptions([&] { let_go(drop_buffer_reference(call.command_buffer)); });
  return call.forward(next);
}

std::optional<CommandBuffer> copy_of_command_buffer(const void* handle) {
  const LockedState lock;
  const CommandBuffer* buffer = find_command_buffer(handle);
  return buffer != nullptr ? std::optional(*buffer) : std::nullopt;
}

cl_command_queue queue_of(const Recording& recording) {
  const LockedState lock;
  const TrackedBuffer* buffer = find_command_buffer(recording.command_buffer);
  if (buffer == nullptr) return nullptr;
  const size_t index = index_of_queue(*buffer, recording.queue);
  return index < buffer->queues.size() ? buffer->queues[index]->id() : nullptr;
}

bool is_mutable(const void* command_buffer) {
  const LockedState lock;
  const TrackedBuffer* buffer = find_command_buffer(command_buffer);
  return buffer != nullptr && buffer->is_mutable;
}

void add_command(const Recording& recording, StoredCommand command) {
  hold(command.held);
  const LockedState lock;
  TrackedBuffer* buffer = find_command_buffer(recording.command_buffer);
  if (buffer == nullptr) return;
  const size_t index = buffer->commands.size();
  command.queue = index_of_queue(*buffer, recording.queue);
  command.after = predecessors_of(recording, *buffer);
  for (const size_t earlier : command.after) buffer->last.erase(earlier);
  buffer->last.insert(index);
  note_done_by(recording, *buffer, {index});
  if (command.launch && recording.mutable_handle != nullptr)
    buffer->mutable_commands[*recording.mutable_handle] = index;
  buffer->commands.push_back(std::make_shared<const StoredCommand>(std::move(command)));
}

void add_barrier(const Recording& recording) {
  const LockedState lock;
  TrackedBuffer* buffer = find_command_buffer(recording.command_buffer);
  if (buffer == nullptr) return;
  buffer->barrier = recording.waits.empty() ? buffer->last : predecessors_of(recording, *buffer);
  note_done_by(recording, *buffer, buffer->barrier);
}

std::optional<MutableCommand> find_mutable_command(const void* command_buffer, const void* mutable_handle) {
  const LockedState lock;
  const TrackedBuffer* buffer = find_command_buffer(command_buffer);
  if (buffer == nullptr || !buffer->mutable_commands.contains(mutable_handle)) return std::nullopt;
  const size_t index = buffer->mutable_commands.at(mutable_handle);
  return MutableCommand{index, *buffer->commands[index]};
}

void replace_command(const void* command_buffer, size_t index, StoredCommand command) {
  hold(command.held);
  auto other = std::make_shared<const StoredCommand>(std::move(command));
  {
    const LockedState lock;
    if (TrackedBuffer* buffer = find_command_buffer(command_buffer)) buffer->commands[index].swap(other);
  }
  let_go(other->held);
}

void note_written(const std::set<std::shared_ptr<const Memory>>& memory) {
  const WritableState state;
  for (const auto& each : memory) state->edit(*each->storage).unwritten.note_written(Region::of(each->bytes()));
}

void note_unknown_update(const void* command_buffer) {
  const LockedState lock;
  if (TrackedBuffer* buffer = find_command_buffer(command_buffer)) buffer->has_unknown_updates = true;
}

void note_command_buffer_call(const call::UnknownExtension& call, cl_int status) {
  const std::string_view name = call.name;
  const LockedState state;
  TrackedBuffer* buffer = find_command_buffer(reinterpret_cast<const void*>(call.arguments[0]));
  if (buffer == nullptr || status != CL_SUCCESS) return;
  if (name.starts_with("clUpdate")) buffer->has_unknown_updates = true;
  if (!name.starts_with("clCommand")) return;
  const NamedObjects named(call.arguments, *state);
  buffer->has_unknown_commands = true;
  buffer->named_by_unknown_commands.insert(named.memory.begin(), named.memory.end());
}

}  // namespace clvet::track
