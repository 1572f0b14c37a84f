// The four calls that create images are reduced to one ImageRequest.
#pragma once

#include <optional>

#include "checks/check.hpp"

namespace clvet::checks {

struct ImageRequest {
  explicit ImageRequest(const call::CreateImageWithProperties& call);
  explicit ImageRequest(const call::CreateImage& call);
  explicit ImageRequest(const call::CreateImage2D& call);
  explicit ImageRequest(const call::CreateImage3D& call);

  cl_context context;
  const cl_mem_properties* properties;
  cl_mem_flags flags;
  const void* host_pointer;
  std::optional<cl_image_format> format;  // like the next, empty when its pointer cannot be read
  std::optional<cl_image_desc> description;
  bool is_legacy = false;  // by clCreateImage2D or clCreateImage3D
};

using ImageCheck = void (*)(const ImageRequest&, const State&, Findings&);

template <ImageCheck Check, class Call>
void on_image_call(const Call& call, const State& state, Findings& out) {
  Check(ImageRequest(call), state, out);
}

template <ImageCheck Check>
void listen_to_image_requests(Listener& listener) {
  listener.on(on_image_call<Check, call::CreateImage>);
  listener.on(on_image_call<Check, call::CreateImageWithProperties>);
  listener.on(on_image_call<Check, call::CreateImage2D>);
  listener.on(on_image_call<Check, call::CreateImage3D>);
}

inline bool is_image_type(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

/// Returns the number of bytes in a pixel, or 0 for a format outside the core.
uint64_t pixel_size(cl_image_format format);

}  // namespace clvet::checks
