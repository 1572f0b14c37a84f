#include "layer/launch/submit.hpp"

#include "layer/launch/plan.hpp"
#include "layer/launch/snapshot.hpp"
#include "layer/launch/twin/canaries.hpp"
#include "layer/launch/twin/enqueue.hpp"
#include "layer/launch/twin/pending.hpp"
#include "layer/launch/twin/substitute.hpp"
#include "layer/report/count_launch.hpp"
#include "layer/report/internal_error.hpp"

namespace clvet::launch {
namespace {

struct Submitted {
  cl_int status;
  LaunchOutcome outcome;
};

Submitted run_original(const call::EnqueueNDRangeKernel& call, const Command& command, LaunchOutcome if_accepted) {
  const Launch& launch = *command.launch;
  // The verdict holds for the snapshot's arguments, so those are the ones that must run.
  twin::Owned<cl_kernel> copy;
  if (command.kernel_has_changed) {
    copy = twin::copy_kernel(launch);
    if (!copy && command.is_recorded) return {CL_OUT_OF_RESOURCES, outcome::Refused{}};
    if (!copy) if_accepted = Unchecked{Unchecked::Cause::arguments_changed};
  }
  const cl_int status = twin::enqueue_kernel(copy ? copy.get() : call.kernel, call, command);
  if (status != CL_SUCCESS) return {status, outcome::Refused{}};
  return {status, std::move(if_accepted)};
}

/// If the driver refuses any part of the plan, the application's own kernel runs instead.
Submitted run_plan(const LaunchPlan& plan, const call::EnqueueNDRangeKernel& call, const Command& command) {
  if (std::holds_alternative<RunProven>(plan)) return run_original(call, command, outcome::Proven{});
  if (const auto* unchecked = std::get_if<RunUnchecked>(&plan)) return run_original(call, command, unchecked->reason);

  twin::limit_backlog();
  if (const auto* canaries = std::get_if<RunWithCanaries>(&plan)) {
    const std::optional<cl_int> status = twin::enqueue_with_canaries(call, command, canaries->padded);
    return status ? Submitted{*status, canaries->reason} : run_original(call, command, canaries->reason);
  }
  const std::optional<Unchecked> failure = twin::enqueue_twin(call, command, *std::get<RunTwin>(plan).variant);
  return failure ? run_original(call, command, *failure) : Submitted{CL_SUCCESS, outcome::TwinEnqueued{}};
}

template <class Call>
cl_int plan_and_run(const Call& call, const call::EnqueueNDRangeKernel& range, const Dispatch& next,
                    const Command& command) {
  std::optional<cl_int> status;
  catch_exceptions([&] {
    const Submitted submitted = run_plan(make_plan(command), range, command);
    status = submitted.status;
    count_launch(*command.launch, submitted.outcome);
    twin::run_deferred_releases();
  });
  // An internal error before the enqueue must not cost the application its launch.
  return status ? *status : call.forward(next);
}

}  // namespace

cl_int submit(call::EnqueueNDRangeKernel call, const Dispatch& next, const Command& command) {
  return plan_and_run(call, call, next, command);
}

cl_int submit(call::EnqueueTask call, const Dispatch& next, const Command& command) {
  return plan_and_run(call, as_range(call), next, command);
}

[[gnu::noinline]] void count_submitted(const Launch& launch) {
  const LaunchPlan plan = plan_without_changes(launch);
  const auto* unchecked = std::get_if<RunUnchecked>(&plan);
  count_launch(launch, unchecked != nullptr ? LaunchOutcome(unchecked->reason) : outcome::Proven{});
}

}  // namespace clvet::launch
