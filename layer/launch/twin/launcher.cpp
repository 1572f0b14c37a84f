#include "layer/launch/twin/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "layer/launch/canaries.hpp"
#include "layer/launch/twin/arguments.hpp"
#include "layer/launch/twin/pending.hpp"
#include "layer/launch/twin/scratch.hpp"
#include "layer/launch/twin/variants.hpp"
#include "layer/launch/twin/written.hpp"
#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::twin {
namespace {

constexpr uint64_t kGroupWithAllRegisters = 256;  // the largest on an NVIDIA device

const DeepChecks& enabled_deep_checks() {
  static const DeepChecks checks = settings().mode != Mode::deep
                                       ? DeepChecks{}
                                       : DeepChecks{.races = is_enabled(CheckId::data_race),
                                                    .uninitialized = is_enabled(CheckId::uninitialized_read),
                                                    .barriers = is_enabled(CheckId::barrier_divergence),
                                                    .async_copies = is_enabled(CheckId::async_copy_unwaited),
                                                    .division = is_enabled(CheckId::division_by_zero),
                                                    .non_finite = is_enabled(CheckId::first_nan)};
  return checks;
}

bool has_misaligned_argument(const Launch& launch) {
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    if (launch.arguments[i].misalignment % launch.info().parameters[i].type.alignment != 0) return true;
  }
  return false;
}

TwinRequest request_for(const Command& command) {
  const Launch& launch = *command.launch;
  const DeviceLimits& device = command.queue->device->limits;
  TwinRequest request{.checked_sites = settings().proofs ? launch.verdict->unproven_sites : launch.info().sites,
                      .misaligned_arguments = has_misaligned_argument(launch),
                      .deep = enabled_deep_checks()};
  DeepChecks& deep = request.deep;
  if ((deep.races || deep.uninitialized) && !shares_memory(launch) && !needs_written_shadows(command)) {
    deep.races = deep.uninitialized = false;
  }
  request.shadow_by_atomics =
      deep.races && (device.type & CL_DEVICE_TYPE_CPU) == 0 && device.has_extension("cl_khr_int64_base_atomics");
  const auto& local = launch.range.local;
  request.large_groups =
      local[0] * local[1] * local[2] > kGroupWithAllRegisters && device.has_extension("cl_nv_compiler_options");
  request.uneven_groups = deep.races && !launch.target->uniform_groups;
  return request;
}

void note_gap(const Kernel& kernel, const std::string& part, const std::string& why) {
  check_and_report(Skipped{fmt::format("{} in kernel '{}'", part, *kernel.name), why, {}, {}, kernel.name});
}

class TwinLaunch {
 public:
  TwinLaunch(const call::EnqueueNDRangeKernel& call, const Command& command, const Variant& variant,
             std::unique_ptr<const PastLaunch> past)
      : call_(call),
        command_(command),
        twin_(variant.source),
        past_(std::move(past)),
        kernel_(*command.launch->kernel, variant),
        hidden_(*past_, *twin_),
        scratch_(*command.queue) {}

  /// Gives the reason when the twin was not enqueued.
  std::string enqueue() {
    if (kernel_.get() == nullptr) return "the driver would not make a kernel of its twin";
    if (twin_->looks_up_pointers && !add_allocation_table(*past_, hidden_))
      return "the device has no room for its twin's tables";
    if (twin_->has_shadows) prepare_shadows();
    Batch batch = take_batch(command_, twin_abi::report_size(twin_->slots.size()));
    const cl_int status = batch.reports.memory ? enqueue_in(batch) : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    hand_back(std::move(batch));
    return status == CL_SUCCESS ? "" : fmt::format("the driver refused to launch its twin (status {})", status);
  }

 private:
  void prepare_shadows() {
    const Kernel& kernel = *past_->kernel;
    if (const std::string why = scratch_.prepare(*past_, *twin_, hidden_); !why.empty())
      note_gap(kernel, "the sharing of memory", why);
    if (twin_->tracks_written && !written_.prepare(command_, hidden_)) {
      note_gap(kernel, "the reading of unwritten bytes", "the shadow of a buffer does not fit on the device");
    }
  }

  cl_int enqueue_in(Batch& batch) {
    hidden_.report = batch.reports.memory.get();
    hidden_.launch_words[twin_abi::kReportOffset] = batch.used / sizeof(uint32_t);
    if (const cl_int status = set_arguments(kernel_.get(), *past_, *twin_, hidden_); status != CL_SUCCESS)
      return status;
    cl_event event = nullptr;
    if (const cl_int status = submit(event); status != CL_SUCCESS) return status;

    // The application gets the twin's event, so its waits and its profiling are of what really runs.
    if (call_.event != nullptr) {
      driver().clRetainEvent(event);
      *call_.event = event;
    }
    ++past_->kernel->tally->unchecked;
    written_.note_enqueued(command_);
    batch.last_event = Owned(event);
    batch.event_is_shared = call_.event != nullptr;
    batch.last_position = command_.position;
    batch.entries.push_back({std::move(past_), twin_, batch.used});
    batch.used += twin_abi::report_size(twin_->slots.size());
    return CL_SUCCESS;
  }

  cl_int submit(cl_event& event) const {
    cl_uint wait_count = call_.num_events_in_wait_list;
    const cl_event* waits = call_.event_wait_list;
    if ((wait_count == 0) != (waits == nullptr)) return CL_INVALID_EVENT_WAIT_LIST;
    std::vector<cl_event> longer;
    if (scratch_.cleared() != nullptr) {
      longer.assign(waits, waits + wait_count);
      longer.push_back(scratch_.cleared());
      waits = longer.data();
      ++wait_count;
    }
    if (command_.call_stack.call == CallId::EnqueueTask) {
      return driver().clEnqueueTask(call_.command_queue, kernel_.get(), wait_count, waits, &event);
    }
    return driver().clEnqueueNDRangeKernel(call_.command_queue, kernel_.get(), call_.work_dim, call_.global_work_offset,
                                           call_.global_work_size, call_.local_work_size, wait_count, waits, &event);
  }

  const call::EnqueueNDRangeKernel& call_;
  const Command& command_;
  std::shared_ptr<const TwinSource> twin_;
  std::unique_ptr<const PastLaunch> past_;
  TwinKernel kernel_;
  HiddenArguments hidden_;
  Scratch scratch_;
  WrittenShadows written_;
};

Attempt launch_variant(const call::EnqueueNDRangeKernel& call, const Command& command, const Variant& variant) {
  if (!variant.failure.empty()) return {std::nullopt, variant.failure};
  const TwinSource& twin = *variant.source;
  for (const TwinGap& gap : twin.gaps) note_gap(*command.launch->kernel, gap.what, gap.why);
  if (!variant.program)
    return {std::nullopt, twin.has_unchecked_accesses ? "a twin could check none of its accesses" : ""};

  std::unique_ptr<const PastLaunch> past;
  {
    const LockedState state;
    past = std::make_unique<const PastLaunch>(command);
  }
  if (!can_pass_arguments(*past->kernel, past->given)) {
    return {std::nullopt, "it was set up through an extension that a twin cannot be given"};
  }
  std::string why_not = TwinLaunch(call, command, variant, std::move(past)).enqueue();
  if (!why_not.empty()) return {std::nullopt, std::move(why_not)};
  return {CL_SUCCESS, {}};
}

Attempt launch_with_canaries(const call::EnqueueNDRangeKernel& call, const Command& command) {
  const std::optional<cl_int> status = launch_padded(call, command);
  if (!status) return {};
  const Kernel& kernel = *command.launch->kernel;
  ++kernel.tally->unchecked;
  check_and_report(Skipped{"kernel '" + *kernel.name + "'", command.launch->why_no_verdict, {}, {}, kernel.name});
  return {status, {}};
}

}  // namespace

Attempt launch(const call::EnqueueNDRangeKernel& call, const Command& command) {
  const Launch& launch = *command.launch;
  const bool has_work = launch.verdict && (!launch.proven() || !settings().proofs);
  if (!has_work && settings().mode != Mode::deep) return {};

  if (!this_thread.in_event_callback) limit_backlog();
  Attempt attempt = launch.verdict ? launch_variant(call, command, *variant_for(launch, request_for(command)))
                                   : launch_with_canaries(call, command);
  release_what_was_put_aside();
  return attempt;
}

void collect_now() {
  if (!this_thread.in_event_callback) collect_reports(Collect::all_possible);
}

}  // namespace clvet::twin
