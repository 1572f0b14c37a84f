#include "cli/replay/device_run.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>

#include "cli/replay/objects.hpp"
#include "cli/replay/sources.hpp"
#include "cli/support/console.hpp"
#include "cli/support/devices.hpp"
#include "common/api/names.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

using stored::CapturedArgument;
using stored::CapturedObject;

constexpr std::array<size_t, 3> kOrigin{};

void check(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS) throw Misuse(fmt::format("cannot replay: {} returned {}", call, describe_error(status)));
}

class Replay {
 public:
  Replay(const stored::Capture& capture, const Dispatch& cl, cl_device_id device)
      : capture_(capture), cl_(cl), device_(device) {}
  ~Replay() {
    if (queue_ != nullptr) cl_.clFinish(queue_);
    for (auto release = releases_.rbegin(); release != releases_.rend(); ++release) (*release)();
  }
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  std::vector<std::string> run(const std::vector<stored::CapturedUnit>& units) {
    context_ = own(cl_.clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status_), cl_.clReleaseContext,
                   "clCreateContext");
    queue_ = own(cl_.clCreateCommandQueue(context_, device_, 0, &status_), cl_.clReleaseCommandQueue,
                 "clCreateCommandQueue");
    const stored::CapturedLaunch& launch = capture_.launch;
    cl_kernel kernel =
        own(cl_.clCreateKernel(build(units), launch.kernel.c_str(), &status_), cl_.clReleaseKernel, "clCreateKernel");
    for (const CapturedObject& object : capture_.objects) handles_.push_back(make(object));
    for (const stored::Block& block : capture_.blocks) {
      if (!block.is_output) write(block);
    }
    for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
      check(set_argument(kernel, index, launch.arguments[index]), "clSetKernelArg");
    }
    const auto or_null = [](const std::vector<uint64_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
    check(cl_.clEnqueueNDRangeKernel(queue_, kernel, launch.global.size(), or_null(launch.offset), launch.global.data(),
                                     or_null(launch.local), 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
    check(cl_.clFinish(queue_), "clFinish");
    std::vector<std::string> outputs;
    for (const stored::Block& block : capture_.blocks) {
      if (block.is_output) outputs.push_back(read(block));
    }
    return outputs;
  }

 private:
  template <class Handle>
  Handle own(Handle handle, cl_int (*release)(Handle), std::string_view call) {
    if (handle != nullptr) releases_.emplace_back([handle, release] { release(handle); });
    check(status_, call);
    return handle;
  }

  cl_program make_program(const stored::CapturedUnit& unit) {
    if (unit.il.empty()) {
      const char* text = unit.source.c_str();
      const size_t length = unit.source.size();
      return own(cl_.clCreateProgramWithSource(context_, 1, &text, &length, &status_), cl_.clReleaseProgram,
                 "clCreateProgramWithSource");
    }
    cl_program program = own(cl_.clCreateProgramWithIL(context_, unit.il.data(), unit.il.size(), &status_),
                             cl_.clReleaseProgram, "clCreateProgramWithIL");
    for (const stored::Specialization& constant : unit.specializations) {
      check(cl_.clSetProgramSpecializationConstant(program, constant.id, constant.value.size(), constant.value.data()),
            "clSetProgramSpecializationConstant");
    }
    return program;
  }

  cl_program build(const std::vector<stored::CapturedUnit>& units) {
    if (!needs_linking(capture_)) {
      cl_program program = make_program(units.front());
      check(cl_.clBuildProgram(program, 1, &device_, units.front().options.c_str(), nullptr, nullptr),
            "clBuildProgram");
      return program;
    }
    std::vector<cl_program> compiled;
    for (const stored::CapturedUnit& unit : units) {
      compiled.push_back(make_program(unit));
      check(cl_.clCompileProgram(compiled.back(), 1, &device_, unit.options.c_str(), 0, nullptr, nullptr, nullptr,
                                 nullptr),
            "clCompileProgram");
    }
    return own(cl_.clLinkProgram(context_, 1, &device_, capture_.launch.link_options.c_str(), compiled.size(),
                                 compiled.data(), nullptr, nullptr, &status_),
               cl_.clReleaseProgram, "clLinkProgram");
  }

  char* host_memory_for(const CapturedObject& object) {
    void* block = nullptr;
    if (posix_memalign(&block, stored::kHostAlignment, object.misalignment + object.size) != 0) {
      throw Misuse("cannot replay: the host has too little memory");
    }
    releases_.emplace_back([block] { std::free(block); });
    return static_cast<char*>(block) + object.misalignment;
  }

  void* make(const CapturedObject& object) {
    const cl_mem_flags flags = flags_for(object);
    void* parent = object.parent != 0 ? handles_[object.parent - 1] : nullptr;
    if (object.kind == CapturedObject::Kind::svm) {
      void* pointer = cl_.clSVMAlloc(context_, flags, object.size, 0);
      if (pointer == nullptr) throw Misuse("cannot replay: the launch uses SVM, and the device gave none");
      releases_.emplace_back([this, pointer] { cl_.clSVMFree(context_, pointer); });
      return pointer;
    }
    if (object.kind == CapturedObject::Kind::sub_buffer) {
      const cl_buffer_region region{object.offset, object.size};
      return own(
          cl_.clCreateSubBuffer(static_cast<cl_mem>(parent), flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &status_),
          cl_.clReleaseMemObject, "clCreateSubBuffer");
    }
    if (object.kind == CapturedObject::Kind::image) return make_image(object, static_cast<cl_mem>(parent));
    char* host = has_host_memory(object) ? host_memory_for(object) : nullptr;
    if (parent != nullptr) host = static_cast<char*>(parent) + object.offset;
    return own(cl_.clCreateBuffer(context_, flags, object.size, host, &status_), cl_.clReleaseMemObject,
               "clCreateBuffer");
  }

  cl_mem make_image(const CapturedObject& object, cl_mem parent) {
    const cl_image_format format{object.channel_order, object.channel_type};
    cl_image_desc description = image_description(object);
    description.buffer = parent;
    cl_mem image = own(cl_.clCreateImage(context_, flags_for(object), &format, &description, nullptr, &status_),
                       cl_.clReleaseMemObject, "clCreateImage");
    // The size of every transfer relies on this.
    size_t pixel_size = 0;
    cl_.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_size, &pixel_size, nullptr);
    if (pixel_size != object.pixel_size)
      throw Misuse("the capture is damaged: an image's pixels do not fit its format");
    return image;
  }

  void write(const stored::Block& block) {
    const CapturedObject& object = capture_.object(block.object);
    void* handle = handles_[block.object - 1];
    const std::string& bytes = block.bytes;
    if (object.kind == CapturedObject::Kind::svm) {
      status_ = cl_.clEnqueueSVMMemcpy(queue_, CL_TRUE, static_cast<char*>(handle) + block.offset, bytes.data(),
                                       bytes.size(), 0, nullptr, nullptr);
    } else if (object.kind == CapturedObject::Kind::image) {
      status_ = cl_.clEnqueueWriteImage(queue_, static_cast<cl_mem>(handle), CL_TRUE, kOrigin.data(),
                                        object.extent.data(), 0, 0, bytes.data(), 0, nullptr, nullptr);
    } else {
      status_ = cl_.clEnqueueWriteBuffer(queue_, static_cast<cl_mem>(handle), CL_TRUE, block.offset, bytes.size(),
                                         bytes.data(), 0, nullptr, nullptr);
    }
    check(status_, "the upload of an input");
  }

  std::string read(const stored::Block& block) {
    const CapturedObject& object = capture_.object(block.object);
    void* handle = handles_[block.object - 1];
    std::string bytes(block.bytes.size(), '\0');
    if (object.kind == CapturedObject::Kind::svm) {
      status_ = cl_.clEnqueueSVMMemcpy(queue_, CL_TRUE, bytes.data(), static_cast<char*>(handle) + block.offset,
                                       bytes.size(), 0, nullptr, nullptr);
    } else if (object.kind == CapturedObject::Kind::image) {
      status_ = cl_.clEnqueueReadImage(queue_, static_cast<cl_mem>(handle), CL_TRUE, kOrigin.data(),
                                       object.extent.data(), 0, 0, bytes.data(), 0, nullptr, nullptr);
    } else {
      status_ = cl_.clEnqueueReadBuffer(queue_, static_cast<cl_mem>(handle), CL_TRUE, block.offset, bytes.size(),
                                        bytes.data(), 0, nullptr, nullptr);
    }
    check(status_, "the download of an output");
    return bytes;
  }

  cl_int set_argument(cl_kernel kernel, cl_uint index, const CapturedArgument& argument) {
    using Kind = CapturedArgument::Kind;
    if (argument.kind == Kind::value)
      return cl_.clSetKernelArg(kernel, index, argument.value.size(), argument.value.data());
    if (argument.kind == Kind::local) return cl_.clSetKernelArg(kernel, index, argument.local_size, nullptr);
    void* handle = argument.kind == Kind::memory ? handles_[argument.object - 1] : nullptr;
    if (handle != nullptr && capture_.object(argument.object).kind == CapturedObject::Kind::svm) {
      return cl_.clSetKernelArgSVMPointer(kernel, index, static_cast<char*>(handle) + argument.offset);
    }
    if (argument.kind == Kind::sampler) {
      handle = own(cl_.clCreateSampler(context_, argument.normalized ? CL_TRUE : CL_FALSE, argument.addressing,
                                       argument.filter, &status_),
                   cl_.clReleaseSampler, "clCreateSampler");
    }
    return cl_.clSetKernelArg(kernel, index, sizeof handle, static_cast<const void*>(&handle));
  }

  const stored::Capture& capture_;
  const Dispatch& cl_;
  cl_device_id device_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_int status_ = CL_SUCCESS;
  std::vector<void*> handles_;  // by object
  std::vector<std::function<void()>> releases_;
};

}  // namespace

Replayed run_on_device(const stored::Capture& capture, const std::vector<stored::CapturedUnit>& units,
                       const std::string& device) {
  const Dispatch cl = open_loader();
  const FoundDevice chosen = choose_device(cl, device, capture.launch.device);
  return {chosen.name, Replay(capture, cl, chosen.id).run(units)};
}

}  // namespace clvet::cli
