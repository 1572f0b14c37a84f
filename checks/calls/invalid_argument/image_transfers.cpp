// These rules cover commands on images. The check transfer-out-of-bounds covers their bounds.
#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/transfer_rules.hpp"
#include "checks/calls/common/wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::invalid_argument::image_transfers {
namespace {

constexpr Rule kUnusedAxes{"clEnqueue*Image*", CL_INVALID_VALUE,
                           "in a dimension that the image lacks, the origin must be 0 and the region 1"};
constexpr Rule kHostRowPitch{"clEnqueueReadImage clEnqueueWriteImage", CL_INVALID_VALUE,
                             "the row pitch must be 0 or hold a whole row of the region"};
constexpr Rule kHostSlicePitch{
    "clEnqueueReadImage clEnqueueWriteImage", CL_INVALID_VALUE,
    "the slice pitch must be 0 or, for 3D images and arrays, hold a whole slice of the region"};
constexpr Rule kSameFormat{"clEnqueueCopyImage", CL_IMAGE_FORMAT_MISMATCH,
                           "a copy does not convert, so both images must have one format"};
constexpr Rule kNotOwnBuffer{"clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage", CL_INVALID_MEM_OBJECT,
                             "a 1D buffer image cannot be copied to or from the buffer that it is made from"};
constexpr Rule kPitchesReturned{
    "clEnqueueMapImage", CL_INVALID_VALUE,
    "a mapping's row pitch must be asked for, and for 3D images and arrays its slice pitch"};

/// Describes one image of a command, with the names of the arguments that give it.
struct Side {
  std::string_view name;
  cl_mem handle;
  std::string_view origin_name;
  const size_t* origin;
};

bool has_slices(const Memory& image) {
  return axes_of(image.image.type) == 3 || image.image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

/// Returns the image, or null when its handle, origin or region is wrong.
const Memory* check_side(Findings& out, const State& state, const Side& side, const size_t* region) {
  const Memory* image = require_kind(out, state, side.name, side.handle, MemoryKind::image);
  if (image == nullptr || !require_transfer_pointer(out, side.origin_name, side.origin)) return nullptr;
  if (!check_region(out, region)) return nullptr;
  for (size_t axis = axes_of(image->image.type); axis < 3; ++axis) {
    // A mipmapped image's level follows its last coordinate.
    if ((side.origin[axis] == 0 || image->image.mipmapped) && region[axis] == 1) continue;
    report(out, kUnusedAxes, "{} is {} and region is {} for {}", side.origin_name, describe_triple(side.origin),
           describe_triple(region), describe_image(*image))
        .advise("both arrays need three elements, whatever the image")
        .about(*image);
    return nullptr;
  }
  return image;
}

void check_host_pitches(Findings& out, const Memory& image, const size_t* region, uint64_t row_pitch,
                        uint64_t slice_pitch) {
  const uint64_t row = saturating_multiply(region[0], image.image.element_size);
  if (row_pitch != 0 && row_pitch < row) {
    Finding& finding = report(out, kHostRowPitch, "the row pitch is {}, and a row is {}: {} pixels of {}", row_pitch,
                              counted(row, "byte"), region[0], image.image.element_size);
    finding.about(image);
    if (row_pitch == region[0]) finding.advise("a pitch counts bytes, not pixels; 0 means tightly packed");
    return;
  }
  if (slice_pitch == 0) return;
  const uint64_t rows = image.image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : region[1];
  const uint64_t slice = saturating_multiply(row_pitch != 0 ? row_pitch : row, rows);
  if (!has_slices(image)) {
    report(out, kHostSlicePitch, "the slice pitch is {} for {}", slice_pitch, describe_image(image)).about(image);
  } else if (slice_pitch < slice) {
    report(out, kHostSlicePitch, "the slice pitch is {}, and a slice is {}", slice_pitch, counted(slice, "byte"))
        .about(image);
  }
}

void on_read(const call::EnqueueReadImage& call, const State& state, Findings& out) {
  require_transfer_pointer(out, "ptr", call.ptr);
  const Memory* image = check_side(out, state, {"image", call.image, "origin", call.origin}, call.region);
  if (image == nullptr) return;
  check_host_access(out, *image, CL_MAP_READ);
  check_host_pitches(out, *image, call.region, call.row_pitch, call.slice_pitch);
}

void on_write(const call::EnqueueWriteImage& call, const State& state, Findings& out) {
  require_transfer_pointer(out, "ptr", call.ptr);
  const Memory* image = check_side(out, state, {"image", call.image, "origin", call.origin}, call.region);
  if (image == nullptr) return;
  check_host_access(out, *image, CL_MAP_WRITE);
  check_host_pitches(out, *image, call.region, call.input_row_pitch, call.input_slice_pitch);
}

void on_fill(const call::EnqueueFillImage& call, const State& state, Findings& out) {
  require_transfer_pointer(out, "fill_color", call.fill_color);
  check_side(out, state, {"image", call.image, "origin", call.origin}, call.region);
}

void on_map(const call::EnqueueMapImage& call, const State& state, Findings& out) {
  const Memory* image = check_side(out, state, {"image", call.image, "origin", call.origin}, call.region);
  if (!check_map_flags(out, call.map_flags) || image == nullptr) return;
  check_host_access(out, *image, call.map_flags);
  require_pointer(out, kPitchesReturned, "image_row_pitch", call.image_row_pitch);
  if (has_slices(*image)) require_pointer(out, kPitchesReturned, "image_slice_pitch", call.image_slice_pitch);
}

void on_copy(const call::EnqueueCopyImage& call, const State& state, Findings& out) {
  const Memory* source =
      check_side(out, state, {"src_image", call.src_image, "src_origin", call.src_origin}, call.region);
  if (source == nullptr) return;
  const Memory* target =
      check_side(out, state, {"dst_image", call.dst_image, "dst_origin", call.dst_origin}, call.region);
  if (target == nullptr) return;
  const cl_image_format from = source->image.format;
  const cl_image_format to = target->image.format;
  if (from.image_channel_order == to.image_channel_order &&
      from.image_channel_data_type == to.image_channel_data_type) {
    return;
  }
  report(out, kSameFormat, "{} is {}, but {} is {}", source->describe(), describe_format(from), target->describe(),
         describe_format(to))
      .advise("convert with a kernel")
      .about(*source)
      .about(*target);
}

void check_pair(Findings& out, const Memory* image, const Memory* buffer) {
  if (image == nullptr || buffer == nullptr) return;
  if (image->image.type != CL_MEM_OBJECT_IMAGE1D_BUFFER || image->source() != buffer) return;
  report(out, kNotOwnBuffer, "{} is made from {}", image->describe(), buffer->describe())
      .advise("the two share their bytes, so no copy is needed")
      .about(*image);
}

void on_to_buffer(const call::EnqueueCopyImageToBuffer& call, const State& state, Findings& out) {
  const Memory* image =
      check_side(out, state, {"src_image", call.src_image, "src_origin", call.src_origin}, call.region);
  check_pair(out, image, require_kind(out, state, "dst_buffer", call.dst_buffer, MemoryKind::buffer));
}

void on_from_buffer(const call::EnqueueCopyBufferToImage& call, const State& state, Findings& out) {
  const Memory* image =
      check_side(out, state, {"dst_image", call.dst_image, "dst_origin", call.dst_origin}, call.region);
  check_pair(out, image, require_kind(out, state, "src_buffer", call.src_buffer, MemoryKind::buffer));
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_read);
  listener.on(on_write);
  listener.on(on_fill);
  listener.on(on_map);
  listener.on(on_copy);
  listener.on(on_to_buffer);
  listener.on(on_from_buffer);
}

}  // namespace clvet::checks::invalid_argument::image_transfers
