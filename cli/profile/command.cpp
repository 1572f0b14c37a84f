#include "cli/profile/command.hpp"

#include <cstring>
#include <set>
#include <vector>

#include "cli/support/console.hpp"
#include "cli/support/devices.hpp"
#include "common/api/names.hpp"
#include "common/base/text.hpp"
#include "common/formats/profile.hpp"

namespace clvet::cli {
namespace {

/// Reads the version from text such as "OpenCL C 1.2 PoCL".
uint32_t version_in(const std::string& text) {
  const size_t dot = text.find('.');
  return dot == 0 || dot == std::string::npos ? 100 : 100 * (text[dot - 1] - '0') + 10 * (text[dot + 1] - '0');
}

class DeviceReader {
 public:
  DeviceReader(const Dispatch& cl, const FoundDevice& device) : cl_(cl), device_(device) {}

  DeviceProfile read() const {
    const uint32_t version = version_in(text(CL_DEVICE_VERSION));
    DeviceProfile profile{.name = std::string(trimmed(device_.name)), .version = version};
    if (profile.name.empty()) profile.name = "unnamed";
    const bool has_images = number(CL_DEVICE_IMAGE_SUPPORT).value_or(0) != 0;
    for (const ProfileLimit& limit : kProfileLimits) {
      if (has_images || limit.key.find("image") == std::string_view::npos) profile.*limit.member = number(limit.query);
    }
    const std::vector<size_t> sizes = list<size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    profile.max_work_item_sizes.assign(sizes.begin(), sizes.end());
    if (!sizes.empty() && sizes.size() < 3) profile.max_work_item_sizes.resize(3, 1);
    // Some drivers complain aloud about a query that is newer than they are.
    profile.svm_capabilities = version >= 200 ? number(CL_DEVICE_SVM_CAPABILITIES).value_or(0) : 0;
    profile.non_uniform_work_group_support =
        version >= 300 ? number(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT).value_or(0) != 0 : version >= 200;
    profile.image_support = has_images;
    if (has_images) read_image_formats(profile);
    read_language(profile);
    return profile;
  }

 private:
  template <class Value>
  std::vector<Value> list(cl_device_info name) const {
    return queried_list<Value>(cl_.clGetDeviceInfo, device_.id, name);
  }

  std::string text(cl_device_info name) const { return queried_text(cl_.clGetDeviceInfo, device_.id, name); }

  /// A number of 32 bits fills the lower half.
  DeviceProfile::Number number(cl_device_info name) const {
    const std::vector<uint64_t> words = list<uint64_t>(name);
    return words.empty() ? DeviceProfile::Number() : words.front();
  }

  void read_language(DeviceProfile& profile) const {
    const std::string extensions = text(CL_DEVICE_EXTENSIONS);
    profile.extensions.emplace();
    for (const std::string_view name : split(extensions, ' ')) {
      if (!trimmed(name).empty()) profile.extensions->emplace(trimmed(name));
    }
    std::set<uint32_t> versions;
    const uint32_t newest = version_in(text(CL_DEVICE_OPENCL_C_VERSION));
    for (const uint32_t older : {100, 110, 120, 200}) {
      if (older <= newest && (older < 200 || newest < 300)) versions.insert(older);
    }
    if (*profile.version >= 300) {
      for (const cl_name_version& each : list<cl_name_version>(CL_DEVICE_OPENCL_C_ALL_VERSIONS))
        versions.insert(100 * CL_VERSION_MAJOR(each.version) + 10 * CL_VERSION_MINOR(each.version));
      for (const cl_name_version& each : list<cl_name_version>(CL_DEVICE_OPENCL_C_FEATURES))
        profile.opencl_c_features.emplace(each.name, strnlen(each.name, sizeof each.name));
    }
    profile.opencl_c_versions.assign(versions.begin(), versions.end());
  }

  /// Takes the formats that some type of image has for some kind of access.
  void read_image_formats(DeviceProfile& profile) const {
    cl_int status = CL_SUCCESS;
    cl_context context = cl_.clCreateContext(nullptr, 1, &device_.id, nullptr, nullptr, &status);
    if (context == nullptr) throw Misuse("clCreateContext returned " + describe_error(status));
    profile.image_formats.emplace();
    for (const cl_mem_object_type type : {CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D}) {
      for (const cl_mem_flags access : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}) {
        cl_uint count = 0;
        if (cl_.clGetSupportedImageFormats(context, access, type, 0, nullptr, &count) != CL_SUCCESS || count == 0)
          continue;
        std::vector<cl_image_format> formats(count);
        if (cl_.clGetSupportedImageFormats(context, access, type, count, formats.data(), nullptr) != CL_SUCCESS)
          continue;
        for (const cl_image_format& format : formats)
          (*profile.image_formats)[format.image_channel_order].insert(format.image_channel_data_type);
      }
    }
    cl_.clReleaseContext(context);
  }

  const Dispatch& cl_;
  const FoundDevice& device_;
};

DeviceProfile profile_of_device(const std::string& wanted) {
  const Dispatch cl = open_loader();
  return DeviceReader(cl, choose_device(cl, wanted, "")).read();
}

}  // namespace

int profile(const ProfileRequest& request) {
  print_result(
      to_toml(request.minimum ? load_profile(std::string(kMinimumTarget)) : profile_of_device(request.device)));
  return 0;
}

}  // namespace clvet::cli
