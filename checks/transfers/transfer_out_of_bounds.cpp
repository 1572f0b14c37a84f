#include "checks/calls/common/rule.hpp"
#include "checks/calls/common/wording.hpp"
#include "common/base/text.hpp"
#include "layer/model/causes.hpp"

namespace clvet::checks::transfer_out_of_bounds {
namespace {

constexpr Rule kRangeInside{"clEnqueue*Buffer clEnqueueCopyBufferToImage", CL_INVALID_VALUE,
                            "the bytes from the offset on must lie inside the buffer"};
constexpr Rule kRectInside{"clEnqueue*BufferRect", CL_INVALID_VALUE,
                           "the rectangle given by origin, region and pitches must lie inside the buffer"};
constexpr Rule kPixelsInside{"clEnqueue*Image clEnqueueCopyImageToBuffer", CL_INVALID_VALUE,
                             "origin + region must not exceed the image in any dimension"};
constexpr Rule kNoOverlap{"clEnqueueCopyBuffer clEnqueueCopyBufferRect clEnqueueCopyImage clEnqueueSVMMemcpy",
                          CL_MEM_COPY_OVERLAP, "the source and the destination of a copy must not overlap"};

constexpr std::string_view kUseTemporary = "copy through a second object, or in pieces that do not overlap";

/// The next three functions pass over an object of the wrong kind or a malformed region, which invalid-argument
/// reports.
const Memory* find_buffer(const State& state, cl_mem handle) {
  const Memory* memory = state.find<Memory>(handle);
  return memory->is_buffer() ? memory : nullptr;
}

const Memory* find_image(const State& state, cl_mem handle) {
  const Memory* memory = state.find<Memory>(handle);
  return memory->kind == MemoryKind::image && !memory->image.mipmapped ? memory : nullptr;
}

bool is_box(const size_t* origin, const size_t* region) {
  return origin != nullptr && region != nullptr && region[0] != 0 && region[1] != 0 && region[2] != 0;
}

[[gnu::cold]] void report_range(Findings& out, const Memory& buffer, std::string_view verb, uint64_t offset,
                                uint64_t size) {
  const uint64_t end = saturating_add(offset, size);
  Finding& finding =
      report(out, kRangeInside, "{} {} {} at offset {} of {}, which has {}", verb, describe_size(size),
             size == 1 ? "byte" : "bytes", describe_size(offset), buffer.describe(), counted(buffer.size, "byte"));
  finding.about(buffer).distinguish(verb).shares_cause(cause::short_of(buffer, end));
  if (end == UINT64_MAX) return;
  finding.detail("the range [{}, {}) ends {} too late", offset, end, counted(end - buffer.size, "byte"));
  const uint64_t ratio = offset == 0 && buffer.size != 0 && size % buffer.size == 0 ? size / buffer.size : 0;
  if (buffer.size == sizeof(void*) && size > buffer.size) {
    finding.advise("the buffer is as large as a pointer: was it sized with sizeof of one?");
  } else if (ratio == 2 || ratio == 4 || ratio == 8 || ratio == 16) {
    finding.advise("the size is {} times the buffer's: both count bytes, so check the element size in each", ratio);
  } else if (buffer.kind == MemoryKind::sub_buffer && offset != 0 && offset == buffer.offset) {
    finding.advise("an offset counts from the start of the sub-buffer, not of its parent");
  } else if (offset < buffer.size) {
    finding.advise("{} left from that offset", counted(buffer.size - offset, "byte is", "bytes are"));
  }
}

/// Each of these gives the bytes within the storage, when they are in bounds.
std::optional<Region> check_range(Findings& out, const Memory* buffer, std::string_view verb, uint64_t offset,
                                  uint64_t size) {
  if (buffer == nullptr) return std::nullopt;
  if (size <= buffer->size && offset <= buffer->size - size) return Region{buffer->offset + offset, size};
  report_range(out, *buffer, verb, offset, size);
  return std::nullopt;
}

struct Rect {
  const size_t* origin;
  const size_t* region;
  uint64_t row_pitch;
  uint64_t slice_pitch;
};

std::optional<Region> check_rect(Findings& out, const Memory* buffer, std::string_view verb, const Rect& rect) {
  if (buffer == nullptr || !is_box(rect.origin, rect.region)) return std::nullopt;
  const Region box = Region::rect(rect.origin, rect.region, rect.row_pitch, rect.slice_pitch);
  const ByteRange bytes = box.hull();
  if (bytes.end <= buffer->size) return box.shifted(buffer->offset);
  report(out, kRectInside, "{} a rectangle that spans bytes [{}, {}) of {}, which has {}", verb, bytes.begin, bytes.end,
         buffer->describe(), counted(buffer->size, "byte"))
      .detail("origin {}, region {}, row pitch {}, slice pitch {}", describe_triple(rect.origin),
              describe_triple(rect.region), rect.row_pitch, rect.slice_pitch)
      .advise("origin[0] and region[0] count bytes, [1] counts rows and [2] slices")
      .about(*buffer)
      .distinguish(verb);
  return std::nullopt;
}

bool check_pixels(Findings& out, const Memory* image, std::string_view verb, const size_t* origin,
                  const size_t* region) {
  if (image == nullptr || !is_box(origin, region)) return false;
  const ImageShape& shape = image->image;
  for (size_t axis = 0; axis < axes_of(shape.type); ++axis) {
    const uint64_t end = saturating_add(origin[axis], region[axis]);
    if (end <= shape.extent[axis]) continue;
    Finding& finding = report(out, kPixelsInside, "{} region {} at origin {}, which leaves {}", verb,
                              describe_triple(region), describe_triple(origin), describe_image(*image));
    finding.detail("origin[{0}] + region[{0}] is {1}, and at most {2} is allowed", axis, end, shape.extent[axis]);
    finding.about(*image).distinguish(verb);
    if (axis == 0 && region[0] == shape.extent[0] * shape.element_size && shape.element_size > 1) {
      finding.advise("an image's region counts pixels, not bytes");
    } else if (region[0] == shape.extent[1] && region[1] == shape.extent[0] && region[0] != region[1]) {
      finding.advise("width and height are swapped: the width comes first");
    }
    return false;
  }
  return true;
}

void check_overlap(Findings& out, const Memory& source, const Region& read, const Memory& target,
                   const Region& written) {
  if (source.storage != target.storage) return;
  const std::optional<ByteRange> shared = read.overlap(written);
  if (!shared) return;
  const auto own = [](const Memory& memory, ByteRange bytes) {
    return fmt::format("[{}, {}) of {}", bytes.begin - memory.offset, bytes.end - memory.offset, memory.describe());
  };
  report(out, kNoOverlap, "the source and the destination share bytes {}", own(source, *shared))
      .detail("it copies from within {} to within {}", own(source, read.hull()), own(target, written.hull()))
      .advise("{}", kUseTemporary)
      .about(source)
      .about(target);
}

template <class Call>
constexpr std::string_view verb_of(const Call& call) {
  if constexpr (requires { call.blocking_read; }) return "reads";
  if constexpr (requires { call.blocking_write; }) return "writes";
  if constexpr (requires { call.blocking_map; }) return "maps";
  return "fills";
}

template <class Call>
void on_range(const Call& call, const State& state, Findings& out) {
  check_range(out, find_buffer(state, call.buffer), verb_of(call), call.offset, call.size);
}

template <class Call>
void on_rect(const Call& call, const State& state, Findings& out) {
  check_rect(out, find_buffer(state, call.buffer), verb_of(call),
             {call.buffer_origin, call.region, call.buffer_row_pitch, call.buffer_slice_pitch});
}

template <class Call>
void on_pixels(const Call& call, const State& state, Findings& out) {
  check_pixels(out, find_image(state, call.image), verb_of(call), call.origin, call.region);
}

void on_copy_buffer(const call::EnqueueCopyBuffer& call, const State& state, Findings& out) {
  const Memory* source = find_buffer(state, call.src_buffer);
  const Memory* target = find_buffer(state, call.dst_buffer);
  const auto read = check_range(out, source, "reads", call.src_offset, call.size);
  const auto written = check_range(out, target, "writes", call.dst_offset, call.size);
  if (read && written) check_overlap(out, *source, *read, *target, *written);
}

void on_copy_rect(const call::EnqueueCopyBufferRect& call, const State& state, Findings& out) {
  const Memory* source = find_buffer(state, call.src_buffer);
  const Memory* target = find_buffer(state, call.dst_buffer);
  const auto read =
      check_rect(out, source, "reads", {call.src_origin, call.region, call.src_row_pitch, call.src_slice_pitch});
  const auto written =
      check_rect(out, target, "writes", {call.dst_origin, call.region, call.dst_row_pitch, call.dst_slice_pitch});
  if (read && written) check_overlap(out, *source, *read, *target, *written);
}

void on_copy_image(const call::EnqueueCopyImage& call, const State& state, Findings& out) {
  const Memory* source = find_image(state, call.src_image);
  const Memory* target = find_image(state, call.dst_image);
  const bool source_fits = check_pixels(out, source, "reads", call.src_origin, call.region);
  const bool target_fits = check_pixels(out, target, "writes", call.dst_origin, call.region);
  if (!source_fits || !target_fits || source != target) return;
  for (size_t axis = 0; axis < axes_of(source->image.type); ++axis) {
    const ByteRange read = ByteRange::sized(call.src_origin[axis], call.region[axis]);
    if (!read.overlaps(ByteRange::sized(call.dst_origin[axis], call.region[axis]))) return;
  }
  report(out, kNoOverlap, "region {} at {} overlaps its destination at {} in {}", describe_triple(call.region),
         describe_triple(call.src_origin), describe_triple(call.dst_origin), describe_image(*source))
      .advise("{}", kUseTemporary)
      .about(*source);
}

/// Checks the buffer's side of a copy between a buffer and an image.
void check_packed(Findings& out, const Memory* buffer, std::string_view verb, uint64_t offset, const Memory& image,
                  const size_t* region) {
  uint64_t size = image.image.element_size;
  for (size_t axis = 0; axis < axes_of(image.image.type); ++axis) size *= region[axis];
  if (buffer == nullptr || check_range(out, buffer, verb, offset, size)) return;
  out.list.back().detail("that size is region {} with {} a pixel", describe_triple(region),
                         counted(image.image.element_size, "byte"));
}

void on_image_to_buffer(const call::EnqueueCopyImageToBuffer& call, const State& state, Findings& out) {
  const Memory* image = find_image(state, call.src_image);
  if (!check_pixels(out, image, "reads", call.src_origin, call.region)) return;
  check_packed(out, find_buffer(state, call.dst_buffer), "writes", call.dst_offset, *image, call.region);
}

void on_buffer_to_image(const call::EnqueueCopyBufferToImage& call, const State& state, Findings& out) {
  const Memory* image = find_image(state, call.dst_image);
  if (!check_pixels(out, image, "writes", call.dst_origin, call.region)) return;
  check_packed(out, find_buffer(state, call.src_buffer), "reads", call.src_offset, *image, call.region);
}

template <class Call>
void on_svm_copy(const Call& call, const State&, Findings& out) {
  if (call.src_ptr == nullptr || call.dst_ptr == nullptr) return;
  const ByteRange read = ByteRange::sized(to_word(call.src_ptr), call.size);
  const ByteRange shared = read.intersect(ByteRange::sized(to_word(call.dst_ptr), call.size));
  if (shared.empty()) return;
  report(out, kNoOverlap, "the source and the destination share {} of the {} copied", shared.size(),
         counted(call.size, "byte"))
      .advise("{}", kUseTemporary);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_range<call::EnqueueReadBuffer>);
  listener.on(on_range<call::EnqueueWriteBuffer>);
  listener.on(on_range<call::EnqueueFillBuffer>);
  listener.on(on_range<call::EnqueueMapBuffer>);
  listener.on(on_rect<call::EnqueueReadBufferRect>);
  listener.on(on_rect<call::EnqueueWriteBufferRect>);
  listener.on(on_pixels<call::EnqueueReadImage>);
  listener.on(on_pixels<call::EnqueueWriteImage>);
  listener.on(on_pixels<call::EnqueueFillImage>);
  listener.on(on_pixels<call::EnqueueMapImage>);
  listener.on(on_copy_buffer);
  listener.on(on_copy_rect);
  listener.on(on_copy_image);
  listener.on(on_image_to_buffer);
  listener.on(on_buffer_to_image);
  listener.on(on_svm_copy<call::EnqueueSVMMemcpy>);
  listener.on(on_svm_copy<call::EnqueueMemcpyINTEL>);
}

}  // namespace clvet::checks::transfer_out_of_bounds
