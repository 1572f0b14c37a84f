// Models what a command buffer of cl_khr_command_buffer has recorded.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "layer/model/launch.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet {

/// A command is kept as the core call that does the same, with no events. Barriers become dependencies instead.
using CoreCommand =
    std::variant<call::EnqueueNDRangeKernel, call::EnqueueCopyBuffer, call::EnqueueCopyBufferRect,
                 call::EnqueueCopyBufferToImage, call::EnqueueCopyImage, call::EnqueueCopyImageToBuffer,
                 call::EnqueueFillBuffer, call::EnqueueFillImage, call::EnqueueSVMMemcpy, call::EnqueueSVMMemFill>;

/// Commands are known by their places in their buffer.
using CommandIndices = std::set<size_t>;

struct StoredCommand {
  CoreCommand call;
  std::shared_ptr<const std::list<std::string>> data;  // that `call` points to; a launch has its range in the snapshot
  std::optional<Launch> launch;
  CallStack call_stack;
  size_t queue = 0;  // among the buffer's
  CommandIndices after;
  std::vector<std::shared_ptr<const Object>> held;         // kept alive for as long as the command is
  std::vector<std::shared_ptr<const Memory>> allocations;  // that a copy or a fill names, and nothing keeps alive
};

struct CommandBuffer {
  std::vector<std::shared_ptr<const Queue>> queues;
  std::vector<std::shared_ptr<const StoredCommand>> commands;
  CommandIndices last;  // those that no other command waits for
  bool is_mutable = false;
  bool is_finalized = false;

  // Functions that clvet does not know may have added commands, or changed the arguments of launches.
  bool has_unknown_commands = false;
  bool has_unknown_updates = false;
  std::set<std::shared_ptr<const Memory>> named_by_unknown_commands;
};

}  // namespace clvet
