// A profile holds the limits and features of a device that need not be present. What it leaves out is not checked.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace clvet {

/// The members are named after the queries of clGetDeviceInfo.
struct DeviceProfile {
  using Number = std::optional<uint64_t>;

  std::string name;
  std::optional<uint32_t> version;  // 120 for OpenCL 1.2
  std::vector<uint32_t> opencl_c_versions;
  std::optional<std::set<std::string>> extensions;
  std::set<std::string> opencl_c_features;

  Number max_work_group_size;
  std::vector<uint64_t> max_work_item_sizes;
  std::optional<bool> non_uniform_work_group_support;
  Number local_mem_size;
  Number max_constant_buffer_size;
  Number max_constant_args;
  Number max_parameter_size;
  Number max_mem_alloc_size;
  Number svm_capabilities;

  std::optional<bool> image_support;
  Number max_read_image_args;
  Number max_write_image_args;
  Number image2d_max_width;
  Number image2d_max_height;
  Number image3d_max_width;
  Number image3d_max_height;
  Number image3d_max_depth;
  Number image_max_buffer_size;
  Number image_max_array_size;
  std::optional<std::map<uint32_t, std::set<uint32_t>>> image_formats;  // the channel types of each channel order
};

/// Returns "1.2" for 120.
inline std::string dotted_version(uint32_t version) {
  return std::to_string(version / 100) + '.' + std::to_string(version / 10 % 10);
}

}  // namespace clvet
