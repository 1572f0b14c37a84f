#include "layer/launch/snapshot.hpp"

#include "layer/report/tally.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/track/kernel_arguments.hpp"

namespace clvet::launch {
namespace {

bool has_valid_dimensions(cl_uint dimensions) { return dimensions >= 1 && dimensions <= 3; }

GivenRange::Sizes copy_sizes(const size_t* given, cl_uint dimensions) {
  GivenRange::Sizes sizes{1, 1, 1};
  // With a wrong work_dim, nothing tells how long the application's arrays are.
  for (cl_uint axis = 0; has_valid_dimensions(dimensions) && axis < dimensions; ++axis) sizes[axis] = given[axis];
  return sizes;
}

/// Fills in the range. Returns false when no work-item would run, or the driver has to refuse the launch.
bool read_range(const GivenRange& given, const KernelTarget& target, proof::NDRange& range) {
  if (!given.global || !has_valid_dimensions(given.dimensions)) return false;
  range.dimensions = given.dimensions;
  range.local_given = given.local || target.required_group_size[0] != 0;
  range.uniform_groups = target.uniform_groups;
  range.group_limit = quirks::enforced_group_limit(target.device->limits.max_group_size, target.max_group_size);

  uint64_t group_size = 1;
  for (size_t axis = 0; axis < given.dimensions; ++axis) {
    range.global[axis] = (*given.global)[axis];
    if (given.offset) range.offset[axis] = (*given.offset)[axis];
    if (range.local_given) range.local[axis] = (given.local ? *given.local : target.required_group_size)[axis];
    if (range.global[axis] == 0 || range.local[axis] == 0 || range.offset[axis] > UINT64_MAX - range.global[axis]) {
      return false;
    }
    if (range.uniform_groups && range.global[axis] % range.local[axis] != 0) return false;
    group_size = saturating_multiply(group_size, range.local[axis]);
  }
  return range.group_limit == 0 || group_size <= range.group_limit;
}

}  // namespace

void snapshot(const call::EnqueueNDRangeKernel& call, const LockedState& state, Launch& launch) {
  snapshot_unnumbered(call, state, launch);
  launch.number = ++launch.kernel->tally->started;
}

void snapshot_unnumbered(const call::EnqueueNDRangeKernel& call, const LockedState& state, Launch& launch) {
  launch.call_stack = this_thread.frame->call_stack();
  launch.kernel = state->share<Kernel>(call.kernel);
  track::rebind_svm_arguments(*launch.kernel, state);
  launch.bindings = launch.kernel->bindings;
  launch.changes = state->changes() + launch.kernel->changes;
  launch.target = launch.kernel->target_for(*state->find<Queue>(call.command_queue)->device);
  launch.given.dimensions = call.work_dim;
  change_range(launch, call.global_work_offset, call.global_work_size, call.local_work_size);
}

void change_range(Launch& launch, const size_t* offset, const size_t* global, const size_t* local) {
  GivenRange& given = launch.given;
  if (offset != nullptr) given.offset = copy_sizes(offset, given.dimensions);
  if (global != nullptr) given.global = copy_sizes(global, given.dimensions);
  if (local != nullptr) given.local = copy_sizes(local, given.dimensions);
  launch.runs = launch.target != nullptr && read_range(launch.given, *launch.target, launch.range);
}

void snapshot(const call::EnqueueTask& call, const LockedState& state, Launch& launch) {
  snapshot(as_range(call), state, launch);
}

call::EnqueueNDRangeKernel as_range(const call::EnqueueTask& task) {
  static constexpr size_t kOneItem = 1;
  return {.command_queue = task.command_queue,
          .kernel = task.kernel,
          .work_dim = 1,
          .global_work_size = &kOneItem,
          .local_work_size = &kOneItem,
          .num_events_in_wait_list = task.num_events_in_wait_list,
          .event_wait_list = task.event_wait_list,
          .event = task.event};
}

}  // namespace clvet::launch
