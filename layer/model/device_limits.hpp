// Holds what a platform and a device say about themselves. Each is asked once.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/api/opencl.hpp"

namespace clvet {

struct PlatformLimits {
  std::string name;
  uint32_t version = 100;  // 120 for OpenCL 1.2
  std::vector<std::string> extensions;
  bool host_timer = false;
  std::string version_text;

  bool has_extension(std::string_view extension) const;
};

/// These limits are in pixels, except for the count of layers.
struct ImageLimits {
  size_t width_2d = 0;
  size_t height_2d = 0;
  size_t width_3d = 0;
  size_t height_3d = 0;
  size_t depth_3d = 0;
  size_t buffer_width = 0;
  size_t layers = 0;
  size_t pitch_alignment = 0;  // of a 2D image made from a buffer, like the next
  size_t base_alignment = 0;
};

struct QueueLimits {
  cl_command_queue_properties on_host = 0;
  cl_command_queue_properties on_device = 0;  // 0 when it has no device queues
  cl_uint max_size = 0;
  bool replaceable_default = false;
};

struct PartitionLimits {
  cl_uint compute_units = 0;
  cl_uint max_sub_devices = 0;
  std::vector<cl_device_partition_property> schemes;
  cl_device_affinity_domain affinity_domains = 0;
};

/// A limit that the device would not tell is 0.
struct DeviceLimits {
  std::string name;
  std::string version_text;
  std::string driver_version;
  uint32_t version = 100;
  cl_device_type type = 0;
  std::vector<std::string> extensions;
  std::vector<std::string> features;  // of OpenCL C 3.0

  cl_uint address_bits = 0;
  cl_uint base_alignment = 0;  // bytes
  cl_ulong max_allocation = 0;
  cl_ulong global_memory = 0;
  cl_ulong local_memory = 0;
  cl_ulong constant_memory = 0;
  cl_uint constant_arguments = 0;

  size_t max_group_size = 0;
  std::vector<size_t> max_item_sizes;  // one for each dimension
  bool non_uniform_groups = false;

  bool images = false;
  cl_device_svm_capabilities svm = 0;
  bool usm = false;
  bool system_usm = false;  // kernels may use any host memory as if it were USM
  bool compiler = true;
  bool linker = true;
  bool native_kernels = false;
  bool intermediate_language = false;
  bool sub_groups = false;
  bool pipes = false;
  cl_uint max_pipe_packet = 0;
  std::string built_in_kernels;  // separated by semicolons

  ImageLimits image;
  QueueLimits queue;
  PartitionLimits partition;

  bool has_extension(std::string_view extension) const;
};

/// Both call the driver.
PlatformLimits read_platform_limits(cl_platform_id platform);
DeviceLimits read_device_limits(cl_device_id device);

}  // namespace clvet
