#include "cli/doctor/probe.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <vector>

#include "cli/support/console.hpp"
#include "common/api/names.hpp"
#include "common/api/opencl.hpp"
#include "common/base/text.hpp"

// The command must start on a machine without a loader, so it cannot link against one.
#define CLVET_LOADED(name) symbol<decltype(&::name)>(#name)

namespace clvet::cli {
namespace {

constexpr const char* kPlantedSource = R"(
kernel void fixed_index(global const int* in, global int* out) { out[0] = in[15]; }
kernel void loaded_index(global const int* in, global int* out) { out[0] = in[in[0]]; }
)";

void require(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS) throw Misuse(fmt::format("{} returned {}", call, describe_error(status)));
}

template <class Query, class... Subject>
std::string text_from(Query query, Subject... subject) {
  std::array<char, 1024> text{};
  return query(subject..., text.size() - 1, text.data(), nullptr) == CL_SUCCESS ? printable(trimmed(text.data())) : "?";
}

class Probe {
 public:
  explicit Probe(Binding binding) : scope_(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL)) {
    if (scope_ == nullptr) throw Misuse(dlerror());
    if (binding == Binding::linked) scope_ = RTLD_DEFAULT;
  }

  std::string describe() const {
    std::string lines = fmt::format("loader\t{}\n", loader_name());
    for (cl_platform_id platform : platforms()) {
      const auto about_platform = CLVET_LOADED(clGetPlatformInfo);
      lines += fmt::format("platform\t{} ({})\n", text_from(about_platform, platform, CL_PLATFORM_NAME),
                           text_from(about_platform, platform, CL_PLATFORM_VERSION));
      for (cl_device_id device : devices_of(platform)) {
        const auto about_device = CLVET_LOADED(clGetDeviceInfo);
        lines += fmt::format("device\t{} (driver {})\n", text_from(about_device, device, CL_DEVICE_NAME),
                             text_from(about_device, device, CL_DRIVER_VERSION));
      }
    }
    return lines;
  }

  void run_bugs(size_t device_number) const {
    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms()) std::ranges::copy(devices_of(platform), std::back_inserter(devices));
    if (device_number >= devices.size()) throw Misuse("the device is gone");
    cl_device_id device = devices[device_number];

    cl_int status = CL_SUCCESS;
    cl_context context = CLVET_LOADED(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &status);
    require(status, "clCreateContext");
    cl_command_queue queue = CLVET_LOADED(clCreateCommandQueue)(context, device, 0, &status);
    require(status, "clCreateCommandQueue");
    const char* source = kPlantedSource;
    cl_program program = CLVET_LOADED(clCreateProgramWithSource)(context, 1, &source, nullptr, &status);
    require(CLVET_LOADED(clBuildProgram)(program, 1, &device, "", nullptr, nullptr), "clBuildProgram");
    for (const char* name : {kProvableKernel, kDataDependentKernel}) launch(context, queue, program, name);
  }

 private:
  template <class Function>
  Function symbol(const char* name) const {
    void* address = dlsym(scope_, name);
    if (address == nullptr) throw Misuse(fmt::format("the loader has no {}", name));
    return reinterpret_cast<Function>(address);
  }

  /// ocl-icd and the Khronos loader both answer this query.
  std::string loader_name() const {
    constexpr cl_uint kVersion = 2;
    constexpr cl_uint kName = 3;
    using Query = cl_int (*)(cl_uint, size_t, void*, size_t*);
    const auto query = reinterpret_cast<Query>(CLVET_LOADED(clGetExtensionFunctionAddress)("clGetICDLoaderInfoOCLICD"));
    return query == nullptr ? "it does not name itself" : text_from(query, kName) + ' ' + text_from(query, kVersion);
  }

  std::vector<cl_platform_id> platforms() const {
    cl_uint count = 0;
    if (CLVET_LOADED(clGetPlatformIDs)(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl_platform_id> platforms(count);
    require(CLVET_LOADED(clGetPlatformIDs)(count, platforms.data(), nullptr), "clGetPlatformIDs");
    return platforms;
  }

  std::vector<cl_device_id> devices_of(cl_platform_id platform) const {
    const auto list = CLVET_LOADED(clGetDeviceIDs);
    cl_uint count = 0;
    if (list(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl_device_id> devices(count);
    require(list(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr), "clGetDeviceIDs");
    return devices;
  }

  /// Drivers round 60 bytes up, so the read does no harm even if clvet lets it through.
  void launch(cl_context context, cl_command_queue queue, cl_program program, const char* name) const {
    std::array<cl_int, 15> data{15};
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = CLVET_LOADED(clCreateKernel)(program, name, &status);
    require(status, "clCreateKernel");
    for (const cl_uint index : {0, 1}) {
      cl_mem buffer = CLVET_LOADED(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof data, data.data(), &status);
      require(status, "clCreateBuffer");
      require(CLVET_LOADED(clSetKernelArg)(kernel, index, sizeof buffer, &buffer), "clSetKernelArg");
    }
    const size_t one = 1;
    require(CLVET_LOADED(clEnqueueNDRangeKernel)(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr),
            "clEnqueueNDRangeKernel");
    require(CLVET_LOADED(clFinish)(queue), "clFinish");
  }

  void* scope_;
};

}  // namespace

std::string describe_machine(Binding binding) { return Probe(binding).describe(); }

void run_planted_bugs(size_t device_number) { Probe(Binding::linked).run_bugs(device_number); }

}  // namespace clvet::cli

#undef CLVET_LOADED
