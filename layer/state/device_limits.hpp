// What a platform and a device say about themselves, asked once.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clvet/opencl.hpp"

namespace clvet {

struct PlatformLimits {
  std::string name;
  uint32_t version = 100;  // 120 for OpenCL 1.2
  std::vector<std::string> extensions;

  bool has_extension(std::string_view extension) const;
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

  bool has_extension(std::string_view extension) const;
};

/// Both call the driver.
PlatformLimits read_platform_limits(cl_platform_id platform);
DeviceLimits read_device_limits(cl_device_id device);

}  // namespace clvet
