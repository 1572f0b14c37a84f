#include "checks/host_memory/host_range.hpp"

#include "layer/model/memory_flags.hpp"

namespace clvet::checks {
namespace {

/// An extension's allocations, such as unified shared memory, may be out of the host's reach.
bool is_plain_memory(const void* pointer, const State& state) {
  if (state.find_svm(pointer)) return false;
  if (const Memory* freed = state.find_freed_svm(pointer)) {
    const std::optional<host::Block> block = host::find_block(pointer);
    return block && !(block->freed && freed->is_usm());
  }
  return !state.unmodelled.pointers || host::find_block(pointer);
}

std::array<size_t, 3> pixels_of(const cl_image_desc& image) {
  switch (image.image_type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return {image.image_width, 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {image.image_width, image.image_array_size, 1};
    case CL_MEM_OBJECT_IMAGE2D:
      return {image.image_width, image.image_height, 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {image.image_width, image.image_height, image.image_array_size};
    case CL_MEM_OBJECT_IMAGE3D:
      return {image.image_width, image.image_height, image.image_depth};
    default:
      return {};
  }
}

}  // namespace

std::optional<HostRange> range_of_creation(cl_mem_flags flags, const void* pointer, uint64_t size, const State& state) {
  const bool uses = (flags & CL_MEM_USE_HOST_PTR) != 0;
  const bool copies = (flags & CL_MEM_COPY_HOST_PTR) != 0;
  if (pointer == nullptr || size == 0 || uses == copies || !is_plain_host_pointer(flags)) return std::nullopt;
  if (!is_plain_memory(pointer, state)) return std::nullopt;
  return HostRange{pointer, size, uses ? HostRange::Use::storage : HostRange::Use::source};
}

std::optional<HostRange> range_of_image(const ImageRequest& image, const State& state) {
  if (image.host_pointer == nullptr || !image.format || !image.description) return std::nullopt;
  const cl_image_desc& description = *image.description;
  const ImageShape shape{.type = description.image_type, .element_size = pixel_size(*image.format)};
  const Region region =
      shape.host_region(pixels_of(description).data(), description.image_row_pitch, description.image_slice_pitch);
  if (region.empty()) return std::nullopt;
  return range_of_creation(image.flags, image.host_pointer, region.hull().end, state);
}

std::optional<HostRange> range_of_transfer(const std::optional<HostAccess>& host, const Command& command,
                                           const State& state) {
  const bool is_pointer_copy = !command.svm_ranges.empty();
  // A driver turns down a transfer that lies outside its memory object, and leaves the host's side alone.
  const bool is_rejected = command.accesses.empty() && !is_pointer_copy;
  if (!host || is_rejected || !is_plain_memory(host->pointer, state)) return std::nullopt;
  return HostRange{host->pointer, host->region.hull().end,
                   host->writes ? HostRange::Use::target : HostRange::Use::source};
}

}  // namespace clvet::checks
