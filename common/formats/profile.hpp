// Reads and writes the TOML files of `clvet profile` and --target. docs/stored-formats.md describes them.
#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "common/api/opencl.hpp"
#include "common/base/device_profile.hpp"

namespace clvet {

inline constexpr int kProfileVersion = 1;
inline constexpr std::string_view kMinimumTarget = "minimum";

/// The message names the file, the line and the cause.
class BadProfile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes a path, or kMinimumTarget. Throws BadProfile.
DeviceProfile load_profile(const std::string& target);

std::string to_toml(const DeviceProfile& profile);

/// Describes a key whose value is one number.
struct ProfileLimit {
  std::string_view key;
  DeviceProfile::Number DeviceProfile::* member;
  cl_device_info query;
};

inline constexpr auto kProfileLimits = std::to_array<ProfileLimit>({
    {"max_work_group_size", &DeviceProfile::max_work_group_size, CL_DEVICE_MAX_WORK_GROUP_SIZE},
    {"local_mem_size", &DeviceProfile::local_mem_size, CL_DEVICE_LOCAL_MEM_SIZE},
    {"max_constant_buffer_size", &DeviceProfile::max_constant_buffer_size, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE},
    {"max_constant_args", &DeviceProfile::max_constant_args, CL_DEVICE_MAX_CONSTANT_ARGS},
    {"max_parameter_size", &DeviceProfile::max_parameter_size, CL_DEVICE_MAX_PARAMETER_SIZE},
    {"max_mem_alloc_size", &DeviceProfile::max_mem_alloc_size, CL_DEVICE_MAX_MEM_ALLOC_SIZE},
    {"max_read_image_args", &DeviceProfile::max_read_image_args, CL_DEVICE_MAX_READ_IMAGE_ARGS},
    {"max_write_image_args", &DeviceProfile::max_write_image_args, CL_DEVICE_MAX_WRITE_IMAGE_ARGS},
    {"image2d_max_width", &DeviceProfile::image2d_max_width, CL_DEVICE_IMAGE2D_MAX_WIDTH},
    {"image2d_max_height", &DeviceProfile::image2d_max_height, CL_DEVICE_IMAGE2D_MAX_HEIGHT},
    {"image3d_max_width", &DeviceProfile::image3d_max_width, CL_DEVICE_IMAGE3D_MAX_WIDTH},
    {"image3d_max_height", &DeviceProfile::image3d_max_height, CL_DEVICE_IMAGE3D_MAX_HEIGHT},
    {"image3d_max_depth", &DeviceProfile::image3d_max_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH},
    {"image_max_buffer_size", &DeviceProfile::image_max_buffer_size, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE},
    {"image_max_array_size", &DeviceProfile::image_max_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
});

/// These name the bits of CL_DEVICE_SVM_CAPABILITIES, from the lowest.
inline constexpr auto kSvmCapabilityNames =
    std::to_array<std::string_view>({"coarse_grain_buffer", "fine_grain_buffer", "fine_grain_system", "atomics"});

}  // namespace clvet
