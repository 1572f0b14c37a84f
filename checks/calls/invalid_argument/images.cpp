// These rules cover the flags, size, pitches and source of a new image.
#include <algorithm>

#include "checks/calls/common/image_request.hpp"
#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::invalid_argument::images {
namespace {

constexpr Rule kImageProperties{"clCreateImageWithProperties", CL_INVALID_PROPERTY,
                                "properties must be a list of memory properties, which only extensions define"};
constexpr Rule kDescriptorValid{"clCreateImage clCreateImageWithProperties", CL_INVALID_IMAGE_DESCRIPTOR,
                                "image_desc must give a type of image, and 0 samples"};
constexpr Rule kImageSize{"clCreateImage*", CL_INVALID_IMAGE_SIZE,
                          "each dimension must be from 1 to the device's limit, and above 1 for the depth in "
                          "clCreateImage3D"};
constexpr Rule kPitchNeedsData{"clCreateImage*", CL_INVALID_IMAGE_DESCRIPTOR,
                               "the pitches describe host_ptr or a buffer, and must be 0 without one"};
constexpr Rule kRowPitch{"clCreateImage*", CL_INVALID_IMAGE_DESCRIPTOR,
                         "a row pitch must be 0, or a multiple of the pixel size that holds a whole row"};
constexpr Rule kSlicePitch{"clCreateImage clCreateImageWithProperties clCreateImage3D", CL_INVALID_IMAGE_DESCRIPTOR,
                           "a slice pitch must be 0, or a multiple of the row pitch that holds a whole slice"};
constexpr Rule kSourceSuits{"clCreateImage clCreateImageWithProperties", CL_INVALID_IMAGE_DESCRIPTOR,
                            "mem_object must be a buffer for a 1D buffer image, may be a buffer or an image of the "
                            "same size for a 2D image, and must otherwise be NULL"};
constexpr Rule kFitsBuffer{"clCreateImage clCreateImageWithProperties", CL_INVALID_IMAGE_DESCRIPTOR,
                           "an image must fit into the buffer that it is made from"};
constexpr Rule kBufferAligned{"clCreateImage clCreateImageWithProperties", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                              "a 2D image made from a buffer must keep CL_DEVICE_IMAGE_PITCH_ALIGNMENT and "
                              "CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, which count pixels"};

constexpr std::string_view kClearDescriptor = "clear the cl_image_desc before filling it in";

uint64_t largest_limit(const Context& context, size_t ImageLimits::* limit) {
  uint64_t largest = 0;
  for (const auto& device : context.devices) largest = std::max(largest, device->limits.image.*limit);
  return largest;
}

bool has_extension(const Context& context, std::string_view name) {
  return std::ranges::any_of(context.devices, [&](const auto& device) { return device->limits.has_extension(name); });
}

bool check_dimensions(Findings& out, const Context& context, const cl_image_desc& shape, bool is_legacy) {
  bool sound = true;
  const auto check = [&](std::string_view name, uint64_t size, size_t ImageLimits::* limit, uint64_t least = 1) {
    const uint64_t most = largest_limit(context, limit);
    if (size >= least && (size <= most || most == 0)) return;
    report(out, kImageSize, "{} is {}, and for a {} image must be from {} to {}", name, describe_size(size),
           describe_image_type(shape.image_type), least, most)
        .distinguish(name);
    sound = false;
  };
  const cl_mem_object_type type = shape.image_type;
  if (type == CL_MEM_OBJECT_IMAGE3D) {
    check("image_width", shape.image_width, &ImageLimits::width_3d);
    check("image_height", shape.image_height, &ImageLimits::height_3d);
    check("image_depth", shape.image_depth, &ImageLimits::depth_3d, is_legacy ? 2 : 1);
    return sound;
  }
  check("image_width", shape.image_width,
        type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? &ImageLimits::buffer_width : &ImageLimits::width_2d);
  if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY) {
    check("image_height", shape.image_height, &ImageLimits::height_2d);
  }
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY) {
    check("image_array_size", shape.image_array_size, &ImageLimits::layers);
  }
  return sound;
}

uint64_t row_pitch_of(const cl_image_desc& shape, uint64_t pixel) {
  return shape.image_row_pitch != 0 ? shape.image_row_pitch : shape.image_width * pixel;
}

bool check_pitches(Findings& out, const cl_image_desc& shape, uint64_t pixel) {
  const uint64_t row_pitch = row_pitch_of(shape, pixel);
  if (row_pitch < shape.image_width * pixel || row_pitch % pixel != 0) {
    Finding& finding = report(out, kRowPitch, "image_row_pitch is {}, and a row is {}: {} pixels of {}", row_pitch,
                              counted(shape.image_width * pixel, "byte"), shape.image_width, pixel);
    if (row_pitch == shape.image_width) finding.advise("a pitch counts bytes, not pixels; 0 means tightly packed");
    return false;
  }
  const bool is_1d_array = shape.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  if (shape.image_slice_pitch == 0 || (axes_of(shape.image_type) < 3 && !is_1d_array)) return true;
  const uint64_t slice = saturating_multiply(row_pitch, is_1d_array ? 1 : shape.image_height);
  if (shape.image_slice_pitch >= slice && shape.image_slice_pitch % row_pitch == 0) return true;
  report(out, kSlicePitch, "image_slice_pitch is {}, and a slice is {} in rows of {}", shape.image_slice_pitch,
         counted(slice, "byte"), row_pitch);
  return false;
}

void check_buffer_alignment(Findings& out, const Memory& buffer, uint64_t row_pitch, uint64_t pixel) {
  // This extension tells the alignment for each format, which may be finer.
  if (has_extension(*buffer.context, "cl_ext_image_requirements_info")) return;
  const uint64_t pitch_alignment = largest_limit(*buffer.context, &ImageLimits::pitch_alignment) * pixel;
  const uint64_t base_alignment = largest_limit(*buffer.context, &ImageLimits::base_alignment) * pixel;
  if (pitch_alignment != 0 && row_pitch % pitch_alignment != 0) {
    report(out, kBufferAligned, "the row pitch of {} is not a multiple of {}", counted(row_pitch, "byte"),
           pitch_alignment);
  } else if (base_alignment != 0 && to_word(buffer.host_pointer) % base_alignment != 0) {
    report(out, kBufferAligned, "the host pointer of {} is not aligned to {}", buffer.describe(),
           counted(base_alignment, "byte"))
        .about(buffer);
  }
}

void check_from_buffer(Findings& out, const cl_image_desc& shape, uint64_t pixel, const Memory& buffer) {
  if (pixel == 0 || !check_pitches(out, shape, pixel)) return;
  const bool is_2d = shape.image_type == CL_MEM_OBJECT_IMAGE2D;
  const uint64_t row_pitch = row_pitch_of(shape, pixel);
  const uint64_t size = is_2d ? saturating_multiply(row_pitch, shape.image_height) : shape.image_width * pixel;
  if (size > buffer.size) {
    report(out, kFitsBuffer, "the image needs {}, with {} a pixel, and {} has {}", counted(size, "byte"), pixel,
           buffer.describe(), buffer.size)
        .about(buffer);
  } else if (is_2d) {
    check_buffer_alignment(out, buffer, row_pitch, pixel);
  }
}

void check_source(Findings& out, const ImageRequest& request, const Memory& source) {
  const cl_image_desc& shape = *request.description;
  const bool is_2d = shape.image_type == CL_MEM_OBJECT_IMAGE2D;
  check_inherited_flags(out, request.flags, source);
  if (source.is_buffer() && (is_2d || shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)) {
    return check_from_buffer(out, shape, request.format ? pixel_size(*request.format) : 0, source);
  }
  if (source.is_buffer() && has_extension(*source.context, "cl_ext_image_from_buffer")) return;
  if (source.kind == MemoryKind::image) {
    // A plane of a vendor's planar image has a size of its own.
    if (pixel_size(source.image.format) == 0) return;
    const bool same_size = source.image.extent[0] == shape.image_width && source.image.extent[1] == shape.image_height;
    if (is_2d && source.image.type == shape.image_type && same_size) return;
  }
  report(out, kSourceSuits, "a {} image cannot be made from {}", describe_image_type(shape.image_type),
         source.kind == MemoryKind::image ? describe_image(source) : source.describe())
      .about(source);
}

void report_unknown_source(Findings& out, const State& state, cl_mem handle) {
  // An extension may have made the object out of clvet's sight.
  if (state.unmodelled.calls != 0 && is_readable(handle)) return;
  // The check use-after-release reports a released memory object.
  if (const Tombstone* dead = state.find_tombstone(handle); dead == nullptr || dead->type != ObjectType::memory) {
    report(out, kSourceSuits, "mem_object is {}, which is no memory object", static_cast<const void*>(handle))
        .advise("{}", kClearDescriptor);
  }
}

void check_own_storage(Findings& out, const ImageRequest& request) {
  const cl_image_desc& shape = *request.description;
  check_host_pointer(out, request.flags, request.host_pointer);
  if (shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    report(out, kSourceSuits, "mem_object is NULL for a 1D buffer image");
  } else if (request.host_pointer == nullptr && (shape.image_row_pitch != 0 || shape.image_slice_pitch != 0)) {
    report(out, kPitchNeedsData, "image_row_pitch is {} and image_slice_pitch is {}, but host_ptr is NULL",
           shape.image_row_pitch, shape.image_slice_pitch);
  } else if (request.format && pixel_size(*request.format) != 0) {
    check_pitches(out, shape, pixel_size(*request.format));
  }
}

bool check_descriptor(Findings& out, const std::optional<cl_image_desc>& shape) {
  if (!shape) {
    report(out, kDescriptorValid, "image_desc is NULL or cannot be read");
  } else if (!is_image_type(shape->image_type)) {
    if (may_be_extension_enumerant(shape->image_type)) return false;
    report(out, kDescriptorValid, "image_type is {}", describe_constant("cl_mem_object_type", shape->image_type));
  } else if (shape->num_samples != 0) {
    report(out, kDescriptorValid, "num_samples is {}", shape->num_samples).advise("{}", kClearDescriptor);
  }
  return shape && is_image_type(shape->image_type);
}

void on_image(const ImageRequest& request, const State& state, Findings& out) {
  const Context& context = *state.find<Context>(request.context);
  check_memory_flags(out, request.flags);
  check_first_property(out, kImageProperties, request.properties);
  if (is_extended(request.flags, request.properties) || !check_descriptor(out, request.description)) return;
  const cl_image_desc& shape = *request.description;
  const Memory* source = state.find<Memory>(shape.buffer);
  if (shape.buffer != nullptr && source == nullptr) return report_unknown_source(out, state, shape.buffer);
  if (source != nullptr && source->kind == MemoryKind::image) return check_source(out, request, *source);
  if (!check_dimensions(out, context, shape, request.is_legacy)) return;
  if (source != nullptr) return check_source(out, request, *source);
  check_own_storage(out, request);
}

}  // namespace

void listen(Listener& listener) { listen_to_image_requests<on_image>(listener); }

}  // namespace clvet::checks::invalid_argument::images
