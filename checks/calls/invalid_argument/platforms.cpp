// These rules cover listing platforms and devices, and partitioning a device.
#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks::invalid_argument::platforms {
namespace {

constexpr Rule kRoomForList{"clGetPlatformIDs clGetDeviceIDs clGetSupportedImageFormats", CL_INVALID_VALUE,
                            "num_entries must not be 0 when there is a list to fill"};
constexpr Rule kSomeOutput{"clGetPlatformIDs clGetDeviceIDs", CL_INVALID_VALUE,
                           "the list, its count or both must be asked for"};
constexpr Rule kDeviceType{"clGetDeviceIDs clCreateContextFromType", CL_INVALID_DEVICE_TYPE,
                           "device_type must be CL_DEVICE_TYPE_ALL or a set of the other CL_DEVICE_TYPE_ flags"};
constexpr Rule kTimestamps{"clGetDeviceAndHostTimer clGetHostTimer", CL_INVALID_VALUE,
                           "each timestamp needs a place to go"};
constexpr Rule kPartitionScheme{"clCreateSubDevices", CL_INVALID_VALUE,
                                "properties must name one partition scheme and give its values"};
constexpr Rule kPartitionCounts{"clCreateSubDevices", CL_INVALID_DEVICE_PARTITION_COUNT,
                                "counts must not be negative, nor ask for more sub-devices or compute units than the "
                                "device has"};
constexpr Rule kRoomForSubDevices{"clCreateSubDevices", CL_INVALID_VALUE,
                                  "out_devices must have room for every sub-device of the partition"};

void check_room(Findings& out, cl_uint entries, const void* list, std::string_view list_name) {
  if (entries == 0 && list != nullptr) report(out, kRoomForList, "num_entries is 0, but {} is not NULL", list_name);
}

void check_device_type(Findings& out, cl_device_type type) {
  constexpr cl_device_type kCoreTypes = 2 * CL_DEVICE_TYPE_CUSTOM - 1;
  if (type == 0) {
    report(out, kDeviceType, "device_type is 0");
  } else if ((type & kCoreTypes) == 0 && !core_enumerant(type).empty()) {
    report(out, kDeviceType, "device_type is {}", core_enumerant(type));
  }
}

void on_platform_ids(const call::GetPlatformIDs& call, const State&, Findings& out) {
  check_room(out, call.num_entries, call.platforms, "platforms");
  if (call.platforms == nullptr && call.num_platforms == nullptr) {
    report(out, kSomeOutput, "platforms and num_platforms are both NULL");
  }
}

void on_device_ids(const call::GetDeviceIDs& call, const State&, Findings& out) {
  check_device_type(out, call.device_type);
  check_room(out, call.num_entries, call.devices, "devices");
  if (call.devices == nullptr && call.num_devices == nullptr) {
    report(out, kSomeOutput, "devices and num_devices are both NULL");
  }
}

void on_image_formats(const call::GetSupportedImageFormats& call, const State&, Findings& out) {
  check_room(out, call.num_entries, call.image_formats, "image_formats");
}

void on_context_from_type(const call::CreateContextFromType& call, const State&, Findings& out) {
  check_device_type(out, call.device_type);
}

template <class Call>
void on_timer(const Call& call, const State&, Findings& out) {
  require_pointer(out, kTimestamps, "host_timestamp", call.host_timestamp);
  if constexpr (requires { call.device_timestamp; }) {
    require_pointer(out, kTimestamps, "device_timestamp", call.device_timestamp);
  }
}

/// The next two functions return the number of sub-devices, or 0 after a finding.
uint64_t check_equal_parts(Findings& out, const Device& device, cl_device_partition_property units) {
  const cl_uint available = device.limits.partition.compute_units;
  if (units > 0 && units <= available) return available / units;
  report(out, kPartitionScheme, "CL_DEVICE_PARTITION_EQUALLY asks for parts of {} compute units, and {} has {}", units,
         describe_device(device), available);
  return 0;
}

uint64_t check_counted_parts(Findings& out, const Device& device, const cl_device_partition_property* counts) {
  const PartitionLimits& limits = device.limits.partition;
  uint64_t units = 0;
  for (uint64_t parts = 0;; ++parts) {
    const auto count = try_read<cl_device_partition_property>(counts + parts).value_or(0);
    if (count == CL_DEVICE_PARTITION_BY_COUNTS_LIST_END) return parts;
    units += count;
    if (count < 0) {
      report(out, kPartitionCounts, "sub-device {} is to have {} compute units", parts, count);
    } else if (units > limits.compute_units || parts >= limits.max_sub_devices) {
      report(out, kPartitionCounts, "the first {} counts ask for {} compute units", parts + 1, units)
          .detail("{} has {} compute units, for at most {} sub-devices", describe_device(device), limits.compute_units,
                  limits.max_sub_devices);
    } else {
      continue;
    }
    return 0;
  }
}

void on_sub_devices(const call::CreateSubDevices& call, const State& state, Findings& out) {
  const Device& device = *state.find<Device>(call.in_device);
  if (device.limits.partition.max_sub_devices == 0) return;
  if (!require_pointer(out, kPartitionScheme, "properties", call.properties)) return;
  const auto scheme = try_read<cl_device_partition_property>(call.properties).value_or(0);
  uint64_t parts = 0;
  if (scheme == CL_DEVICE_PARTITION_EQUALLY) {
    parts = check_equal_parts(out, device, try_read<cl_device_partition_property>(call.properties + 1).value_or(0));
  } else if (scheme == CL_DEVICE_PARTITION_BY_COUNTS) {
    parts = check_counted_parts(out, device, call.properties + 1);
  } else if (scheme != CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN && !may_be_extension_enumerant(scheme)) {
    report(out, kPartitionScheme, "properties[0] is {:#x}, which is no partition scheme", scheme);
  }
  if (call.out_devices != nullptr && call.num_devices < parts) {
    report(out, kRoomForSubDevices, "num_devices is {}, but the partition makes {} sub-devices", call.num_devices,
           parts)
        .advise("call it first with out_devices NULL to learn the count");
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_platform_ids);
  listener.on(on_device_ids);
  listener.on(on_image_formats);
  listener.on(on_context_from_type);
  listener.on(on_timer<call::GetHostTimer>);
  listener.on(on_timer<call::GetDeviceAndHostTimer>);
  listener.on(on_sub_devices);
}

}  // namespace clvet::checks::invalid_argument::platforms
