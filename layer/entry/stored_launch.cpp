#include "layer/entry/stored_launch.hpp"

#include "layer/entry/wrapper.hpp"

namespace clvet {

cl_int submit_stored_launch(const Command& stored, std::span<const cl_event> wait_list, cl_event* event) {
  const Launch& launch = *stored.launch;
  const auto pointer_to = [](const auto& sizes) { return sizes ? sizes->data() : nullptr; };
  const call::EnqueueNDRangeKernel call{.command_queue = stored.queue->id(),
                                        .kernel = launch.kernel->id(),
                                        .work_dim = launch.given.dimensions,
                                        .global_work_offset = pointer_to(launch.given.offset),
                                        .global_work_size = pointer_to(launch.given.global),
                                        .local_work_size = pointer_to(launch.given.local),
                                        .num_events_in_wait_list = static_cast<cl_uint>(wait_list.size()),
                                        .event_wait_list = wait_list.empty() ? nullptr : wait_list.data(),
                                        .event = event};
  if (has_given_up()) return CL_OUT_OF_HOST_MEMORY;
  return Wrapper(call, driver(), Caller{}).run_stored(launch);
}

}  // namespace clvet
