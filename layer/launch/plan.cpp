#include "layer/launch/plan.hpp"

#include <algorithm>

#include "layer/launch/arguments.hpp"
#include "layer/launch/twin/launcher.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::track {
namespace {

constexpr size_t kOneItem = 1;

/// Fills in the range. False when no work-item would run, or the driver has to refuse the launch.
bool read_range(Launch& launch) {
  if (launch.target == nullptr || launch.global == nullptr || launch.dimensions < 1 || launch.dimensions > 3) {
    return false;
  }
  const KernelTarget& target = *launch.target;
  const bool required = target.required_group_size[0] != 0;
  proof::NDRange& range = launch.range;
  range.dimensions = launch.dimensions;
  range.local_given = launch.local != nullptr || required;
  range.uniform_groups = target.uniform_groups;
  range.group_limit = std::max(target.max_group_size, target.device->limits.max_group_size);

  uint64_t group_size = 1;
  for (size_t axis = 0; axis < launch.dimensions; ++axis) {
    range.global[axis] = launch.global[axis];
    if (launch.offset != nullptr) range.offset[axis] = launch.offset[axis];
    if (range.local_given) {
      range.local[axis] = launch.local != nullptr ? launch.local[axis] : target.required_group_size[axis];
    }
    if (range.global[axis] == 0 || range.local[axis] == 0 || range.offset[axis] > UINT64_MAX - range.global[axis]) {
      return false;
    }
    if (range.uniform_groups && range.global[axis] % range.local[axis] != 0) return false;
    group_size = saturating_multiply(group_size, range.local[axis]);
  }
  return range.group_limit == 0 || group_size <= range.group_limit;
}

void prove(Launch& launch) {
  if (!launch.kernel->selected || !launch.runs) return;
  if (!launch.target->model) {
    launch.why_no_verdict = launch.target->why_no_model;
    return;
  }
  launch.why_no_verdict = read_arguments(launch);
  if (launch.why_no_verdict.empty())
    launch.verdict = launch.target->model->prover.prove(launch.range, launch.arguments);
}

void plan(const State& state, cl_command_queue queue, Command& command) {
  Launch& launch = *command.launch;
  launch.target = launch.kernel->target_for(*state.find<Queue>(queue)->device);
  launch.runs = read_range(launch);
  prove(launch);
  if (launch.runs) add_launch_accesses(state, command);
}

bool is_empty(const Launch& launch) {
  return launch.global == nullptr ||
         std::ranges::count(std::span(launch.global, std::min(launch.dimensions, 3U)), 0) > 0;
}

void count_original(const Launch& launch, cl_int status, const std::string& why_no_twin) {
  const Kernel& kernel = *launch.kernel;
  if (status != CL_SUCCESS) {
    ++kernel.tally->refused;
  } else if ((launch.proven() && why_no_twin.empty()) || (settings().mode != Mode::api && is_empty(launch))) {
    ++kernel.tally->proven;
  } else {
    ++kernel.tally->unchecked;
    if (settings().mode == Mode::api || !kernel.selected) return;
    std::string why = !why_no_twin.empty() ? why_no_twin : launch.why_no_verdict;
    if (why.empty()) why = "the driver accepted a launch that it should have refused";
    check_and_report(Skipped{"kernel '" + *kernel.name + "'", std::move(why), {}, {}, kernel.name});
  }
}

template <class Call>
cl_int run(const Call& call, const call::EnqueueNDRangeKernel& as_range, const Dispatch& next, Command& command) {
  const Launch& launch = *command.launch;
  twin::Attempt attempt;
  if (settings().mode != Mode::api && launch.runs && launch.kernel->selected) {
    catch_exceptions([&] { attempt = twin::launch(as_range, command); });
  }
  if (attempt.status) return *attempt.status;
  const cl_int status = call.forward(next);
  catch_exceptions([&] { count_original(launch, status, attempt.why_not); });
  return status;
}

}  // namespace

void describe(const call::EnqueueNDRangeKernel& call, const State& state, Command& command) {
  Launch& launch = command.launch.emplace(command.arena());
  launch.kernel = state.share<Kernel>(call.kernel);
  launch.dimensions = call.work_dim;
  launch.offset = call.global_work_offset;
  launch.global = call.global_work_size;
  launch.local = call.local_work_size;
  plan(state, call.command_queue, command);
}

void describe(const call::EnqueueTask& call, const State& state, Command& command) {
  describe(call::EnqueueNDRangeKernel{call.command_queue, call.kernel, 1, nullptr, &kOneItem, &kOneItem}, state,
           command);
}

cl_int submit(const call::EnqueueNDRangeKernel& call, const Dispatch& next, Command& command) {
  return run(call, call, next, command);
}

cl_int submit(const call::EnqueueTask& call, const Dispatch& next, Command& command) {
  const call::EnqueueNDRangeKernel as_range{
      call.command_queue,           call.kernel,          1,         nullptr, &kOneItem, &kOneItem,
      call.num_events_in_wait_list, call.event_wait_list, call.event};
  return run(call, as_range, next, command);
}

void count_refused_launch(const Command& command) {
  ++(command.launch ? *command.launch->kernel->tally : tally_of("")).refused;
}

}  // namespace clvet::track
