#include <algorithm>
#include <vector>

#include "checks/calls/common/image_request.hpp"
#include "checks/portability/breaches.hpp"
#include "common/api/names.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::not_portable::memory {
namespace {

void check_size(uint64_t size, Findings& out) {
  if (size <= target().max_mem_alloc_size.value_or(UINT64_MAX)) return;
  report({Topic::allocation,
          fmt::format("an allocation has {}, and {} allows {}", counted(size, "byte"), portability::describe(target()),
                      *target().max_mem_alloc_size),
          "ask the device for CL_DEVICE_MAX_MEM_ALLOC_SIZE, and split what is larger"},
         out);
}

void report_lack(Topic topic, std::string_view feature, std::string_view question, Findings& out) {
  report({topic, fmt::format("{} does not support {}", portability::describe(target()), feature),
          fmt::format("ask {} first, and do without where the answer is no", question)},
         out);
}

template <class Call>
void on_buffer(const Call& call, const State&, Findings& out) {
  check_size(call.size, out);
}

void on_svm(const call::SVMAlloc& call, const State&, Findings& out) {
  check_size(call.size, out);
  const uint64_t offered = target().svm_capabilities.value_or(UINT64_MAX);
  const auto lacks = [&](cl_svm_mem_flags flag, uint64_t bit) {
    return (call.flags & flag) != 0 && (offered & bit) == 0;
  };
  constexpr std::string_view kQuestion = "for CL_DEVICE_SVM_CAPABILITIES";
  if (offered == 0) {
    report_lack(Topic::svm, "shared virtual memory (SVM)", kQuestion, out);
  } else if (lacks(CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) {
    report_lack(Topic::svm, "CL_MEM_SVM_FINE_GRAIN_BUFFER", kQuestion, out);
  } else if (lacks(CL_MEM_SVM_ATOMICS, CL_DEVICE_SVM_ATOMICS)) {
    report_lack(Topic::svm, "CL_MEM_SVM_ATOMICS", kQuestion, out);
  }
}

template <class Call>
void on_usm(const Call& call, const State&, Findings& out) {
  constexpr const char* kExtension = "cl_intel_unified_shared_memory";
  check_size(call.size, out);
  if (target().extensions && !target().extensions->contains(kExtension))
    report_lack(Topic::extension, kExtension, "for CL_DEVICE_EXTENSIONS", out);
}

struct Side {
  std::string_view name;
  uint64_t length;
  DeviceProfile::Number limit;
};

std::vector<Side> sides_of(const cl_image_desc& shape) {
  const DeviceProfile& device = target();
  const Side width{"width", shape.image_width, device.image2d_max_width};
  const Side height{"height", shape.image_height, device.image2d_max_height};
  const Side layers{"array size", shape.image_array_size, device.image_max_array_size};
  switch (shape.image_type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return {width};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return {{"width", shape.image_width, device.image_max_buffer_size}};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {width, layers};
    case CL_MEM_OBJECT_IMAGE2D:
      return {width, height};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {width, height, layers};
    case CL_MEM_OBJECT_IMAGE3D:
      return {{"width", shape.image_width, device.image3d_max_width},
              {"height", shape.image_height, device.image3d_max_height},
              {"depth", shape.image_depth, device.image3d_max_depth}};
    default:
      return {};
  }
}

void check_shape(const cl_image_desc& shape, cl_image_format format, Findings& out) {
  uint64_t bytes = pixel_size(format);
  for (const Side& side : sides_of(shape)) {
    bytes = saturating_multiply(bytes, side.length);
    if (side.length <= side.limit.value_or(UINT64_MAX)) continue;
    report({Topic::image_size,
            fmt::format("an image's {} is {}, and {} allows {}", side.name, side.length,
                        portability::describe(target()), *side.limit),
            "ask the device for its largest image, and split what is larger"},
           out);
  }
  if (shape.buffer == nullptr) check_size(bytes, out);
}

void check_format(cl_image_format format, Findings& out) {
  if (!target().image_formats) return;
  const auto types = target().image_formats->find(format.image_channel_order);
  if (types != target().image_formats->end() && types->second.contains(format.image_channel_data_type)) return;
  report_lack(Topic::image_format,
              fmt::format("the image format {}, {}", describe_constant("cl_channel_order", format.image_channel_order),
                          describe_constant("cl_channel_type", format.image_channel_data_type)),
              "clGetSupportedImageFormats", out);
}

void on_image(const ImageRequest& request, const State&, Findings& out) {
  if (!request.description || !request.format) return;
  if (!target().image_support.value_or(true)) report_lack(Topic::images, "images", "for CL_DEVICE_IMAGE_SUPPORT", out);
  check_shape(*request.description, *request.format, out);
  check_format(*request.format, out);
}

}  // namespace

void listen(Listener& listener) {
  if (!loaded_target().profile) return;
  listener.on(on_buffer<call::CreateBuffer>);
  listener.on(on_buffer<call::CreateBufferWithProperties>);
  listener.on(on_buffer<call::CreateBufferWithPropertiesINTEL>);
  listener.on(on_svm);
  listener.on(on_usm<call::HostMemAllocINTEL>);
  listener.on(on_usm<call::DeviceMemAllocINTEL>);
  listener.on(on_usm<call::SharedMemAllocINTEL>);
  listen_to_image_requests<on_image>(listener);
}

}  // namespace clvet::checks::not_portable::memory
