#include <numeric>
#include <span>

#include "checks/calls/common/rule.hpp"
#include "checks/wording.hpp"
#include "layer/runtime/quirks.hpp"

namespace clvet::checks::invalid_work_size::range {
namespace {

constexpr Rule kDimensions{"clEnqueueNDRangeKernel", CL_INVALID_WORK_DIMENSION,
                           "work_dim is the number of dimensions, from 1 to CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS"};
constexpr Rule kSomeWork{"clEnqueueNDRangeKernel", CL_INVALID_GLOBAL_WORK_SIZE,
                         "before OpenCL 2.1 a launch needs at least one work-item in each dimension"};
constexpr Rule kSizeFits{"clEnqueueNDRangeKernel", CL_INVALID_GLOBAL_WORK_SIZE,
                         "each global size must fit the device's size_t"};
constexpr Rule kIdsFit{"clEnqueueNDRangeKernel", CL_INVALID_GLOBAL_OFFSET,
                       "each offset plus its global size must fit the device's size_t"};
constexpr Rule kGroupNotEmpty{"clEnqueueNDRangeKernel", CL_INVALID_WORK_GROUP_SIZE,
                              "a work-group needs at least one work-item in each dimension"};
constexpr Rule kDeviceGroupLimit{"clEnqueueNDRangeKernel", CL_INVALID_WORK_GROUP_SIZE,
                                 "the product of the local sizes is at most CL_DEVICE_MAX_WORK_GROUP_SIZE"};
constexpr Rule kKernelGroupLimit{"clEnqueueNDRangeKernel", CL_INVALID_WORK_GROUP_SIZE,
                                 "a kernel that needs many registers allows less: see CL_KERNEL_WORK_GROUP_SIZE"};
constexpr Rule kItemLimit{"clEnqueueNDRangeKernel", CL_INVALID_WORK_ITEM_SIZE,
                          "each local size is at most its entry of CL_DEVICE_MAX_WORK_ITEM_SIZES"};
constexpr Rule kRequiredSize{"clEnqueueNDRangeKernel clEnqueueTask", CL_INVALID_WORK_GROUP_SIZE,
                             "the local size must equal the kernel's reqd_work_group_size"};
constexpr Rule kWholeGroups{"clEnqueueNDRangeKernel", CL_INVALID_WORK_GROUP_SIZE,
                            "unless device and program allow partial work-groups, the local size must divide the "
                            "global size"};

using Sizes = std::span<const size_t>;

uint64_t product(Sizes sizes) { return std::accumulate(sizes.begin(), sizes.end(), uint64_t{1}, saturating_multiply); }

Finding& report_launch(const Kernel& kernel, const std::string& what, const Rule& rule, Findings& out) {
  return cite(out.add("kernel '{}' is launched with {}", *kernel.name, what).in_kernel(kernel), rule);
}

/// Returns false when the global size is wrong or empty.
bool check_global(const Launch& launch, const DeviceLimits& limits, Findings& out) {
  const Kernel& kernel = *launch.kernel;
  const Sizes global = launch.given.entries(launch.given.global);
  if (global.empty() || product(global) == 0) {
    if (limits.version < 210) {
      report_launch(kernel, global.empty() ? "no global size" : "a global size of " + sizes_text(global), kSomeWork,
                    out)
          .advise("skip the launch when there is no work");
    }
    return false;
  }
  const uint64_t largest = limits.address_bits == 32 ? UINT32_MAX : UINT64_MAX;
  for (size_t axis = 0; axis < global.size(); ++axis) {
    const uint64_t offset = launch.given.offset ? (*launch.given.offset)[axis] : 0;
    if (global[axis] <= largest && offset <= largest - global[axis]) continue;
    report_launch(kernel, fmt::format("a global size of {} at offset {} in dimension {}", global[axis], offset, axis),
                  global[axis] > largest ? kSizeFits : kIdsFit, out)
        .detail("the largest global id that the device has is {}", largest)
        .advise("look for a negative number, or for an array of int where size_t is wanted");
    return false;
  }
  return true;
}

bool differs_from_required(const KernelTarget& target, Sizes local) {
  if (target.required_group_size[0] == 0) return false;
  for (size_t axis = 0; axis < 3; ++axis) {
    if ((axis < local.size() ? local[axis] : 1) != target.required_group_size[axis]) return true;
  }
  return false;
}

/// Returns false when the local size is wrong.
bool check_group_limits(const Launch& launch, const DeviceLimits& limits, Findings& out) {
  const Kernel& kernel = *launch.kernel;
  const Sizes local = launch.given.entries(launch.given.local);
  if (product(local) == 0) {
    report_launch(kernel, "a local size of " + sizes_text(local), kGroupNotEmpty, out)
        .advise("pass NULL, not a size of 0, to let the driver choose");
    return false;
  }
  const size_t limit =
      quirks::enforced_group_limit(limits.max_group_size, launch.target != nullptr ? launch.target->max_group_size : 0);
  if (limits.max_group_size != 0 && product(local) > limit) {
    report_launch(kernel, fmt::format("work-groups of {} work-items, above the limit of {}", product(local), limit),
                  kDeviceGroupLimit, out)
        .detail("the local size is {} and the global size {}", sizes_text(local),
                sizes_text(launch.given.entries(launch.given.global)))
        .advise("the local size is that of one group, not of the problem: make it smaller, or pass NULL");
    return false;
  }
  for (size_t axis = 0; axis < std::min(local.size(), limits.max_item_sizes.size()); ++axis) {
    if (local[axis] <= limits.max_item_sizes[axis]) continue;
    report_launch(kernel,
                  fmt::format("a local size of {} in dimension {}, above the limit of {}", local[axis], axis,
                              limits.max_item_sizes[axis]),
                  kItemLimit, out);
    return false;
  }
  return true;
}

void check_group_shape(const Launch& launch, Sizes local, Findings& out) {
  if (differs_from_required(*launch.target, local)) {
    report_launch(*launch.kernel,
                  fmt::format("a local size of {}, but it requires {}", sizes_text(local),
                              sizes_text(launch.target->required_group_size)),
                  kRequiredSize, out);
    return;
  }
  for (size_t axis = 0; launch.target->uniform_groups && axis < local.size(); ++axis) {
    const size_t global = (*launch.given.global)[axis];
    if (global % local[axis] == 0) continue;
    Finding& finding =
        report_launch(*launch.kernel,
                      fmt::format("a global size of {} in dimension {}, which is no multiple of the local size {}",
                                  global, axis, local[axis]),
                      kWholeGroups, out);
    if (global < local[axis]) finding.detail("the global size counts work-items, not work-groups");
    finding.advise("round the global size up to {} and let the spare work-items return, or pass NULL as the local size",
                   saturating_add(global - global % local[axis], local[axis]));
    return;
  }
}

void check_own_limit(const Kernel& kernel, const KernelTarget& target, Sizes local, Findings& out) {
  if (target.max_group_size == 0 || product(local) <= target.max_group_size) return;
  report_launch(
      kernel,
      fmt::format("work-groups of {} work-items, above its own limit of {}", product(local), target.max_group_size),
      kKernelGroupLimit, out)
      .advise("ask clGetKernelWorkGroupInfo for the limit, or pass NULL as the local size");
}

void on_command(const Command& command, const State&, Findings& out) {
  if (!command.launch) return;
  const Launch& launch = *command.launch;
  const DeviceLimits& limits = command.queue->device->limits;
  const size_t max_dimensions = std::max<size_t>(limits.max_item_sizes.size(), 3);
  if (launch.given.dimensions < 1 || launch.given.dimensions > max_dimensions) {
    report_launch(*launch.kernel, fmt::format("a work_dim of {}", launch.given.dimensions), kDimensions, out);
    return;
  }
  if (!check_global(launch, limits, out)) return;
  if (launch.given.local && !check_group_limits(launch, limits, out)) return;
  if (launch.target == nullptr) return;
  const std::span required = std::span(launch.target->required_group_size).first(std::min(launch.given.dimensions, 3U));
  if (launch.given.local) {
    check_group_shape(launch, launch.given.entries(launch.given.local), out);
  } else if (required[0] != 0) {
    check_group_shape(launch, required, out);
  }
}

/// Not every driver enforces a kernel's own limit (quirks::enforced_group_limit), and the specification once
/// forbade a NULL local size with reqd_work_group_size. So these two are wrong only where the driver says so.
void on_failure(const CallFailed& failed, const State& state, Findings& out) {
  const CallFrame& frame = failed.frame;
  const bool about_groups = frame.status == CL_INVALID_WORK_GROUP_SIZE || frame.status == CL_OUT_OF_RESOURCES;
  if (frame.id != CallId::EnqueueNDRangeKernel || frame.explained || !about_groups) return;
  const auto* queue = state.find<Queue>(reinterpret_cast<const void*>(frame.words[0]));
  const auto* kernel = state.find<Kernel>(reinterpret_cast<const void*>(frame.words[1]));
  const KernelTarget* target = queue != nullptr && kernel != nullptr ? kernel->target_for(*queue->device) : nullptr;
  if (target == nullptr) return;

  const auto* local = reinterpret_cast<const size_t*>(frame.words[5]);
  if (local == nullptr && target->required_group_size[0] != 0 && frame.status == CL_INVALID_WORK_GROUP_SIZE) {
    report_launch(*kernel, "a NULL local size, but it requires " + sizes_text(target->required_group_size),
                  kRequiredSize, out)
        .advise("pass the kernel's reqd_work_group_size as the local size, and a multiple of it as the global size");
  } else if (local != nullptr) {
    check_own_limit(*kernel, *target, {local, frame.words[2]}, out);
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_command);
  listener.on(on_failure);
}

}  // namespace clvet::checks::invalid_work_size::range
