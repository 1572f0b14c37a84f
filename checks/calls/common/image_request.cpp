#include "checks/calls/common/image_request.hpp"

#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks {
namespace {

/// Returns 0 for the orders whose padding the specification leaves open.
uint64_t channel_count(cl_channel_order order) {
  switch (order) {
    case CL_R:
    case CL_A:
    case CL_DEPTH:
    case CL_LUMINANCE:
    case CL_INTENSITY:
      return 1;
    case CL_RG:
    case CL_RA:
      return 2;
    case CL_RGB:
    case CL_sRGB:
      return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_sRGBA:
    case CL_sBGRA:
      return 4;
    default:
      return 0;
  }
}

}  // namespace

ImageRequest::ImageRequest(const call::CreateImageWithProperties& call)
    : context(call.context),
      properties(call.properties),
      flags(call.flags),
      host_pointer(call.host_ptr),
      format(try_read<cl_image_format>(call.image_format)),
      description(try_read<cl_image_desc>(call.image_desc)) {}

ImageRequest::ImageRequest(const call::CreateImage& call)
    : ImageRequest(call::CreateImageWithProperties{call.context, nullptr, call.flags, call.image_format,
                                                   call.image_desc, call.host_ptr}) {}

ImageRequest::ImageRequest(const call::CreateImage2D& call)
    : ImageRequest(call::CreateImage{call.context, call.flags, call.image_format, nullptr, call.host_ptr}) {
  description = {CL_MEM_OBJECT_IMAGE2D, call.image_width, call.image_height, 1, 1, call.image_row_pitch};
  is_legacy = true;
}

ImageRequest::ImageRequest(const call::CreateImage3D& call)
    : ImageRequest(call::CreateImage{call.context, call.flags, call.image_format, nullptr, call.host_ptr}) {
  description = {CL_MEM_OBJECT_IMAGE3D, call.image_width,      call.image_height, call.image_depth, 1,
                 call.image_row_pitch,  call.image_slice_pitch};
  is_legacy = true;
}

uint64_t pixel_size(cl_image_format format) {
  const uint64_t channels = channel_count(format.image_channel_order);
  switch (format.image_channel_data_type) {
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
      return 2;
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
      return 4;
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
      return channels;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
      return 2 * channels;
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
      return 4 * channels;
    default:
      return 0;
  }
}

}  // namespace clvet::checks
