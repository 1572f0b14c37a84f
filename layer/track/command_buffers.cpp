#include "layer/track/command_buffers.hpp"

#include <map>
#include <set>

#include "common/base/forever.hpp"
#include "layer/report/count_launch.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/track/commands.hpp"
#include "layer/track/named_objects.hpp"
#include "layer/track/unmodelled.hpp"

namespace clvet::track {
namespace {

struct CommandBuffer {
  std::vector<cl_command_queue> queues;
  std::set<std::shared_ptr<const Memory>> memory;
  std::vector<std::shared_ptr<const Kernel>> launches;
  bool was_updated = false;  // with arguments that lie in structs of the extension's own
  uint32_t references = 1;
};

/// The state's lock guards them.
std::map<const void*, CommandBuffer>& command_buffers() {
  static Forever<std::map<const void*, CommandBuffer>> buffers;
  return *buffers;
}

/// Gives the command its place, unless clvet cannot tell on which one queue it runs.
bool place_on_its_queue(const call::EnqueueCommandBufferKHR& call, const CommandBuffer& buffer, Command& command,
                        const LockedState& lock) {
  const bool has_own_queues = call.queues != nullptr && call.num_queues != 0;
  const std::span queues = has_own_queues ? std::span(call.queues, call.num_queues) : std::span(buffer.queues);
  if (queues.size() != 1 || lock->find<Queue>(queues[0]) == nullptr) return false;
  for (const auto& memory : buffer.memory) {
    command.accesses.push_back(
        {.memory = memory, .region = Region::of(memory->bytes()), .writes = true, .certainty = Certainty::possible});
  }
  place(command, lock, queues[0], {call.event_wait_list, call.event_wait_list ? call.num_events_in_wait_list : 0});
  return true;
}

void count_launches(const CommandBuffer& buffer, const Command& command) {
  Launch launch(std::pmr::get_default_resource());
  launch.call_stack = command.call_stack;
  for (const auto& kernel : buffer.launches) {
    launch.kernel = kernel;
    count_launch(launch, Unchecked{Unchecked::Cause::in_command_buffer});
  }
}

}  // namespace

void record(const call::CreateCommandBufferKHR& call, void* command_buffer) {
  const LockedState lock;
  command_buffers()[command_buffer] = {.queues{call.queues, call.queues + call.num_queues}};
}

void note_command_buffer_call(const call::UnknownExtension& call, cl_int status) {
  const std::string_view name = call.name;
  const LockedState state;
  const auto found = command_buffers().find(reinterpret_cast<const void*>(call.arguments[0]));
  if (found == command_buffers().end() || status != CL_SUCCESS) return;
  CommandBuffer& buffer = found->second;
  if (name.starts_with("clCommand")) {
    const NamedObjects named(call.arguments, *state);
    buffer.memory.insert(named.memory.begin(), named.memory.end());
    if (name.starts_with("clCommandNDRange") && !named.kernels.empty()) buffer.launches.push_back(named.kernels[0]);
  } else if (name.starts_with("clUpdate")) {
    buffer.was_updated = true;
  } else if (name.starts_with("clRetain")) {
    ++buffer.references;
  } else if (name.starts_with("clRelease") && --buffer.references == 0) {
    command_buffers().erase(found);
  }
}

cl_int forward(call::EnqueueCommandBufferKHR call, const Dispatch& next) {
  const std::string_view name = name_of(call.kId);
  note_unmodelled_call(name);
  Command command(std::pmr::get_default_resource());
  std::optional<CommandBuffer> buffer;
  bool is_placed = false;
  catch_exceptions([&] {
    command.call_stack = this_thread.frame->call_stack();
    {
      const LockedState lock;
      if (const auto found = command_buffers().find(call.command_buffer); found != command_buffers().end()) {
        buffer = found->second;
        is_placed = place_on_its_queue(call, *buffer, command, lock);
      }
    }
    if (!is_placed) allow_for_unknown_wait(name);
    if (!is_placed || buffer->was_updated) allow_for_unknown_writes(name);
    if (!command.accesses.empty()) allow_for_unguarded_command(name);
  });

  const cl_int status = call.forward(next);
  count_unmodelled_call();
  if (status != CL_SUCCESS || !buffer) return status;
  catch_exceptions([&] {
    if (is_placed) commit(command, LockedState(), call.event != nullptr ? *call.event : nullptr);
    count_launches(*buffer, command);
  });
  return status;
}

}  // namespace clvet::track
