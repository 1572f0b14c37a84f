#include "layer/state/device_limits.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "clvet/helper_protocol.hpp"
#include "layer/support/driver_query.hpp"

namespace clvet {
namespace {

/// From "OpenCL 1.2 ...".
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

}  // namespace

bool PlatformLimits::has_extension(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

bool DeviceLimits::has_extension(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

PlatformLimits read_platform_limits(cl_platform_id platform) {
  const auto text = [&](cl_platform_info name) { return query_text(driver().clGetPlatformInfo, platform, name); };
  return {text(CL_PLATFORM_NAME), parse_version(text(CL_PLATFORM_VERSION)),
          split_options(text(CL_PLATFORM_EXTENSIONS))};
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
  return limits;
}

}  // namespace clvet
