#include "cli/support/devices.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <array>

#include "cli/support/console.hpp"
#include "common/api/loader_table.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

std::vector<FoundDevice> all_devices(const Dispatch& cl) {
  constexpr cl_uint kMost = 64;
  std::vector<FoundDevice> found;
  std::array<cl_platform_id, kMost> platforms{};
  cl.clGetPlatformIDs(kMost, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<cl_device_id, kMost> devices{};
    if (platform != nullptr) cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMost, devices.data(), nullptr);
    for (cl_device_id device : devices) {
      if (device == nullptr) break;
      found.push_back({device, queried_text(cl.clGetDeviceInfo, device, CL_DEVICE_NAME),
                       queried_text(cl.clGetPlatformInfo, platform, CL_PLATFORM_NAME)});
    }
  }
  return found;
}

}  // namespace

Dispatch open_loader() {
  if (dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL) == nullptr) throw Misuse(dlerror());
  // In the program's own scope, the preloaded layer comes before the loader.
  return read_loader_table(dlopen(nullptr, RTLD_NOW));
}

FoundDevice choose_device(const Dispatch& cl, const std::string& wanted, const std::string& preferred) {
  const std::vector<FoundDevice> devices = all_devices(cl);
  if (devices.empty()) throw Misuse("there is no OpenCL device; 'clvet doctor' tests the set-up");
  std::vector<std::string> names;
  for (const FoundDevice& device : devices) {
    names.push_back(fmt::format("{} ({})", device.name, device.platform));
    const bool is_wanted = lower_case(names.back()).find(lower_case(wanted)) != std::string::npos;
    if (wanted.empty() ? device.name == preferred : is_wanted) return device;
  }
  if (wanted.empty()) return devices.front();
  throw Misuse(fmt::format("--device: no device is named like '{}'; there is {}", wanted, fmt::join(names, ", ")));
}

}  // namespace clvet::cli
