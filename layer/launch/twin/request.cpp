#include "layer/launch/twin/request.hpp"

#include <algorithm>

#include "layer/launch/twin/scratch.hpp"
#include "layer/launch/twin/written.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/analysis/analysis.hpp"

namespace clvet::twin {
namespace {

bool can_check(CheckId check, const Launch& launch) {
  if (!is_enabled(check)) return false;
  if (launch.program_info().is_spirv) note_check_off(check, "on the device, for kernels in SPIR-V or C++ for OpenCL");
  return !launch.program_info().is_spirv;
}

DeepChecks enabled_deep_checks(const Launch& launch) {
  DeepChecks checks;
  if (settings().mode != Mode::deep) return checks;
#define CLVET_ROW(member, check_id) checks.member = can_check(CheckId::check_id, launch);
  CLVET_DEEP_CHECKS(CLVET_ROW)
#undef CLVET_ROW
  return checks;
}

void drop_proven_checks(const Command& command, DeepChecks& deep) {
  const Launch& launch = *command.launch;
  deep.races = deep.races && needs_stamps(launch);
  deep.uninitialized = deep.uninitialized && (needs_local_shadows(launch) || needs_written_shadows(command));
  deep.inner_bounds = deep.inner_bounds && !launch.verdict->inner_indices_fit;
  deep.overflow = deep.overflow && !launch.verdict->arithmetic_fits;
  deep.division = deep.division && !launch.verdict->divisors_are_nonzero;
  // The same check compares the arguments of async copies, which the proof does not.
  const auto is_copy = [&](uint32_t site) { return launch.access(site).builtin.starts_with("async_"); };
  if (deep.barriers && settings().proofs && launch.verdict->converges) {
    deep.barriers = std::ranges::any_of(launch.info().sites, is_copy);
  }
}

bool has_misaligned_argument(const Launch& launch) {
  for (size_t i = 0; i < launch.proof_arguments.size(); ++i) {
    if (launch.proof_arguments[i].misalignment % launch.info().parameters[i].type.alignment != 0) return true;
  }
  return false;
}

BarrierWorkaround barrier_workaround_for(const Device& device) {
  if (!quirks::miscompiles_barriers(device.platform->limits.name, (device.limits.type & CL_DEVICE_TYPE_CPU) != 0)) {
    return BarrierWorkaround::none;
  }
  return quirks::can_be_steered_to_continuations(device.platform->limits.version_text)
             ? BarrierWorkaround::continuations
             : BarrierWorkaround::reconvergence;
}

}  // namespace

TwinRequest request_for(const Command& command) {
  const Launch& launch = *command.launch;
  const DeviceLimits& device = command.queue->device->limits;
  TwinRequest request{.checked_sites = settings().proofs ? launch.verdict->unproven_sites : launch.info().sites,
                      .misaligned_arguments = has_misaligned_argument(launch),
                      .is_for_gpu = (device.type & CL_DEVICE_TYPE_GPU) != 0,
                      .performs_bad_accesses = settings().bad_access == BadAccess::perform,
                      .deep = enabled_deep_checks(launch)};
  DeepChecks& deep = request.deep;
  drop_proven_checks(command, deep);
  request.shadow_by_atomics =
      deep.races && (device.type & CL_DEVICE_TYPE_CPU) == 0 && device.has_extension("cl_khr_int64_base_atomics");
  const auto& local = launch.range.local;
  request.large_groups = quirks::needs_register_limit(device.extensions, local[0] * local[1] * local[2]);
  request.barrier_workaround = barrier_workaround_for(*command.queue->device);
  request.uneven_groups = deep.races && !launch.target->uniform_groups;
  return request;
}

}  // namespace clvet::twin
