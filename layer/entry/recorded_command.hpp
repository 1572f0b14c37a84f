// Takes one command of a command buffer through the steps of an enqueue.
#pragma once

#include <span>
#include <vector>

#include "layer/model/command_buffer.hpp"

namespace clvet {

struct CommandRun {
  const StoredCommand& recorded;
  cl_command_queue queue;
  CallStack enqueued;
  std::vector<Position> waits;

  /// If the driver has the whole buffer already, the command is only checked, counted and recorded.
  bool is_submitted = false;
  std::vector<cl_event> wait_list;  // otherwise it is enqueued with these

  // These are the results. The event is clvet's own, and the state does not know it.
  Position position;
  cl_event event = nullptr;
};

/// Call it with no lock held. The command is checked against the present state, with the arguments that it has now.
cl_int run_recorded_command(CommandRun& run);

}  // namespace clvet
