#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/kernel/portability.hpp"

namespace clvet::portability {
namespace {

constexpr const char* kAskForGroupSize =
    "ask clGetKernelWorkGroupInfo for CL_KERNEL_WORK_GROUP_SIZE, or pass NULL for the local size";

uint64_t bytes_of_arguments(const KernelInfo& kernel) {
  constexpr uint64_t kHandleSize = 8;
  uint64_t bytes = 0;
  for (const Parameter& parameter : kernel.declared_parameters())
    bytes += parameter.kind == ParameterKind::value ? parameter.type.size : kHandleSize;
  return bytes;
}

uint64_t count_images(const KernelInfo& kernel, ImageAccess access) {
  return std::ranges::count_if(kernel.declared_parameters(), [&](const Parameter& parameter) {
    return parameter.kind == ParameterKind::image && parameter.access == access;
  });
}

bool is_constant_pointer(const Parameter& parameter) {
  return parameter.kind == ParameterKind::pointer && parameter.space == AddressSpace::constant;
}

}  // namespace

std::string describe(const DeviceProfile& target) { return fmt::format("the target '{}'", target.name); }

std::optional<Breach> group_size_breach(const std::string& kernel, const std::array<uint64_t, 3>& size,
                                        const DeviceProfile& target) {
  uint64_t items = 1;
  for (const uint64_t length : size) {
    if (__builtin_mul_overflow(items, length, &items)) items = UINT64_MAX;
  }
  if (items > target.max_work_group_size.value_or(UINT64_MAX)) {
    return Breach{Topic::group_size,
                  fmt::format("kernel '{}' has a work-group size of {}, and {} allows {}", kernel, items,
                              describe(target), *target.max_work_group_size),
                  kAskForGroupSize};
  }
  for (size_t axis = 0; axis < size.size() && !target.max_work_item_sizes.empty(); ++axis) {
    if (size[axis] <= target.max_work_item_sizes[axis]) continue;
    return Breach{Topic::group_size,
                  fmt::format("kernel '{}' has a local size of {} in dimension {}, and {} allows {}", kernel,
                              size[axis], axis, describe(target), target.max_work_item_sizes[axis]),
                  "ask the device for CL_DEVICE_MAX_WORK_ITEM_SIZES, or make dimension 0 the longest"};
  }
  return std::nullopt;
}

std::optional<Breach> local_memory_breach(const std::string& kernel, uint64_t bytes, const DeviceProfile& target) {
  if (bytes <= target.local_mem_size.value_or(UINT64_MAX)) return std::nullopt;
  return Breach{Topic::local_memory,
                fmt::format("kernel '{}' needs {} of local memory, and {} has {}", kernel, counted(bytes, "byte"),
                            describe(target), *target.local_mem_size),
                "size the __local memory by CL_DEVICE_LOCAL_MEM_SIZE, or work in smaller tiles"};
}

std::vector<Breach> signature_breaches(const KernelInfo& kernel, const DeviceProfile& target) {
  std::vector<Breach> breaches;
  const auto require = [&](Topic topic, uint64_t count, std::string_view what, DeviceProfile::Number limit,
                           const char* advice) {
    if (count <= limit.value_or(UINT64_MAX)) return;
    breaches.push_back(
        {topic,
         fmt::format("kernel '{}' has {} {}, and {} allows {}", kernel.name, count, what, describe(target), *limit),
         advice, kernel.span});
  };
  require(Topic::constant_arguments, std::ranges::count_if(kernel.declared_parameters(), is_constant_pointer),
          "__constant parameters", target.max_constant_args,
          "declare those beyond CL_DEVICE_MAX_CONSTANT_ARGS as '__global const'");
  require(Topic::parameter_size, bytes_of_arguments(kernel), "bytes of arguments", target.max_parameter_size,
          "pass what exceeds CL_DEVICE_MAX_PARAMETER_SIZE in a buffer");
  require(Topic::image_arguments, count_images(kernel, ImageAccess::read_only), "images to read",
          target.max_read_image_args, "use an array of images");
  require(Topic::image_arguments, count_images(kernel, ImageAccess::write_only), "images to write",
          target.max_write_image_args, "use an array of images");
  return breaches;
}

}  // namespace clvet::portability
