#include "cli/replay/objects.hpp"

namespace clvet::cli {

using stored::CapturedObject;

bool has_host_memory(const CapturedObject& object) {
  return object.kind == CapturedObject::Kind::buffer && object.parent == 0 && (object.flags & CL_MEM_USE_HOST_PTR) != 0;
}

cl_mem_flags flags_for(const CapturedObject& object) {
  const cl_mem_flags access = object.flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  // Nothing shares the allocation with the replayed launch, so every device's coarse grain will do.
  const bool is_over_svm = object.kind == CapturedObject::Kind::buffer && object.parent != 0;
  return access | (has_host_memory(object) || is_over_svm ? CL_MEM_USE_HOST_PTR : 0);
}

cl_image_desc image_description(const CapturedObject& image) {
  cl_image_desc description{image.image_type, image.extent[0]};
  if (image.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    description.image_array_size = image.extent[1];
  } else {
    description.image_height = image.extent[1];
    (image.image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? description.image_array_size : description.image_depth) =
        image.extent[2];
  }
  if (image.parent != 0 && image.image_type == CL_MEM_OBJECT_IMAGE2D) description.image_row_pitch = image.row_pitch;
  return description;
}

}  // namespace clvet::cli
