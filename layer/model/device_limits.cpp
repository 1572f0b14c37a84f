#include "layer/model/device_limits.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "common/kernel/build_inputs.hpp"
#include "layer/runtime/driver_query.hpp"

namespace clvet {
namespace {

/// Reads the version from text such as "OpenCL 1.2 ...".
uint32_t parse_version(std::string_view text) {
  const size_t dot = text.find('.');
  if (dot == 0 || dot == std::string_view::npos || dot + 1 == text.size()) return 100;
  const char major = text[dot - 1];
  const char minor = text[dot + 1];
  if (std::isdigit(major) == 0 || std::isdigit(minor) == 0) return 100;
  return 100 * (major - '0') + 10 * (minor - '0');
}

template <class T>
T device_value(cl_device_id device, cl_device_info name) {
  return query<T>(driver().clGetDeviceInfo, device, name).value_or(T{});
}

ImageLimits read_image_limits(cl_device_id device, const DeviceLimits& limits) {
  ImageLimits image;
  image.width_2d = device_value<size_t>(device, CL_DEVICE_IMAGE2D_MAX_WIDTH);
  image.height_2d = device_value<size_t>(device, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  image.width_3d = device_value<size_t>(device, CL_DEVICE_IMAGE3D_MAX_WIDTH);
  image.height_3d = device_value<size_t>(device, CL_DEVICE_IMAGE3D_MAX_HEIGHT);
  image.depth_3d = device_value<size_t>(device, CL_DEVICE_IMAGE3D_MAX_DEPTH);
  if (limits.version >= 120) {
    image.buffer_width = device_value<size_t>(device, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
    image.layers = device_value<size_t>(device, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  }
  if (limits.version >= 200 || limits.has_extension("cl_khr_image2d_from_buffer")) {
    image.pitch_alignment = device_value<cl_uint>(device, CL_DEVICE_IMAGE_PITCH_ALIGNMENT);
    image.base_alignment = device_value<cl_uint>(device, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT);
  }
  return image;
}

QueueLimits read_queue_limits(cl_device_id device, uint32_t version) {
  QueueLimits queue;
  queue.on_host = device_value<cl_bitfield>(device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
  if (version < 200) return queue;
  queue.on_device = device_value<cl_bitfield>(device, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES);
  queue.max_size = device_value<cl_uint>(device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
  queue.replaceable_default = version >= 210;
  if (version >= 300) {
    const auto capabilities = device_value<cl_bitfield>(device, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES);
    queue.replaceable_default = (capabilities & CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT) != 0;
  }
  return queue;
}

PartitionLimits read_partition_limits(cl_device_id device) {
  return {device_value<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
          device_value<cl_uint>(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES),
          query_list<cl_device_partition_property>(driver().clGetDeviceInfo, device, CL_DEVICE_PARTITION_PROPERTIES),
          device_value<cl_bitfield>(device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN)};
}

/// Asks only what the device's version defines, since some drivers complain aloud about other queries.
void read_optional_features(cl_device_id device, DeviceLimits& limits) {
  const auto get_info = driver().clGetDeviceInfo;
  limits.compiler = query<cl_bool>(get_info, device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
  limits.native_kernels =
      (device_value<cl_bitfield>(device, CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) != 0;
  limits.sub_groups = limits.has_extension("cl_khr_subgroups") || limits.has_extension("cl_intel_subgroups");
  limits.intermediate_language = limits.has_extension("cl_khr_il_program");
  limits.usm = limits.has_extension("cl_intel_unified_shared_memory");
  limits.system_usm =
      limits.usm && device_value<cl_bitfield>(device, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL) != 0;
  limits.queue = read_queue_limits(device, limits.version);
  if (limits.images) limits.image = read_image_limits(device, limits);
  if (limits.version >= 120) {
    limits.linker = query<cl_bool>(get_info, device, CL_DEVICE_LINKER_AVAILABLE) != CL_FALSE;
    limits.built_in_kernels = query_text(get_info, device, CL_DEVICE_BUILT_IN_KERNELS);
    limits.partition = read_partition_limits(device);
  }
  if (limits.version >= 200) {
    limits.pipes = limits.version < 300 || device_value<cl_bool>(device, CL_DEVICE_PIPE_SUPPORT) != CL_FALSE;
    limits.max_pipe_packet = device_value<cl_uint>(device, CL_DEVICE_PIPE_MAX_PACKET_SIZE);
  }
  if (limits.version >= 210) {
    limits.sub_groups |= device_value<cl_uint>(device, CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0;
    limits.intermediate_language |= !query_text(get_info, device, CL_DEVICE_IL_VERSION).empty();
  }
}

}  // namespace

bool PlatformLimits::has_extension(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

bool DeviceLimits::has_extension(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

PlatformLimits read_platform_limits(cl_platform_id platform) {
  const auto text = [&](cl_platform_info name) { return query_text(driver().clGetPlatformInfo, platform, name); };
  PlatformLimits limits{text(CL_PLATFORM_NAME), parse_version(text(CL_PLATFORM_VERSION)),
                        split_options(text(CL_PLATFORM_EXTENSIONS))};
  limits.version_text = text(CL_PLATFORM_VERSION);
  limits.host_timer = limits.version >= 210 &&
                      query<cl_ulong>(driver().clGetPlatformInfo, platform, CL_PLATFORM_HOST_TIMER_RESOLUTION) != 0U;
  return limits;
}

DeviceLimits read_device_limits(cl_device_id device) {
  const auto get_info = driver().clGetDeviceInfo;
  DeviceLimits limits;
  limits.name = query_text(get_info, device, CL_DEVICE_NAME);
  limits.version_text = query_text(get_info, device, CL_DEVICE_VERSION);
  limits.driver_version = query_text(get_info, device, CL_DRIVER_VERSION);
  limits.version = parse_version(limits.version_text);
  limits.type = device_value<cl_device_type>(device, CL_DEVICE_TYPE);
  limits.extensions = split_options(query_text(get_info, device, CL_DEVICE_EXTENSIONS));

  limits.address_bits = device_value<cl_uint>(device, CL_DEVICE_ADDRESS_BITS);
  limits.base_alignment = device_value<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  limits.max_allocation = device_value<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  limits.global_memory = device_value<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  limits.local_memory = device_value<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  limits.constant_memory = device_value<cl_ulong>(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  limits.constant_arguments = device_value<cl_uint>(device, CL_DEVICE_MAX_CONSTANT_ARGS);
  limits.max_group_size = device_value<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  limits.max_item_sizes = query_list<size_t>(get_info, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  limits.images = device_value<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;

  if (limits.version >= 200) {
    limits.svm = device_value<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
    limits.non_uniform_groups = true;
  }
  if (limits.version >= 300) {
    limits.non_uniform_groups = device_value<cl_bool>(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != CL_FALSE;
    for (const cl_name_version& feature : query_list<cl_name_version>(get_info, device, CL_DEVICE_OPENCL_C_FEATURES)) {
      limits.features.emplace_back(feature.name, strnlen(feature.name, sizeof feature.name));
    }
  }
  read_optional_features(device, limits);
  return limits;
}

}  // namespace clvet
