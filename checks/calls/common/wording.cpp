#include "checks/calls/common/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/api/names.hpp"

namespace clvet::checks {

std::string describe_size(uint64_t size) {
  const auto as_signed = static_cast<int64_t>(size);
  return as_signed < 0 && as_signed >= INT32_MIN ? fmt::format("{} ({})", size, as_signed) : std::to_string(size);
}

std::string describe_triple(const size_t* values) {
  return fmt::format("{{{}, {}, {}}}", values[0], values[1], values[2]);
}

std::string describe_device(const Device& device) {
  return fmt::format("{} ({})", device.describe(), device.limits.name);
}

std::string describe_image(const Memory& image) {
  const std::span extent(image.image.extent.data(), axes_of(image.image.type));
  return fmt::format("{} ({}, {} pixels)", image.describe(), describe_image_type(image.image.type),
                     fmt::join(extent.begin(), extent.end(), " x "));
}

std::string_view describe_image_type(cl_mem_object_type type) {
  switch (type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return "1D";
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return "1D buffer";
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return "1D array";
    case CL_MEM_OBJECT_IMAGE2D:
      return "2D";
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return "2D array";
    default:
      return "3D";
  }
}

std::string describe_format(cl_image_format format) {
  return fmt::format("{{{}, {}}}", describe_constant("cl_channel_order", format.image_channel_order),
                     describe_constant("cl_channel_type", format.image_channel_data_type));
}

std::string describe_memory_flags(cl_mem_flags flags) { return describe_flags("cl_mem_flags", flags); }

std::string describe_list(std::span<const std::string> items, size_t limit) {
  const std::span shown = items.first(std::min(limit, items.size()));
  std::string text = fmt::format("{}", fmt::join(shown.begin(), shown.end(), ", "));
  if (shown.size() < items.size()) text += fmt::format(" and {} more", items.size() - shown.size());
  return text;
}

size_t axes_of(cl_mem_object_type type) {
  if (type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return 1;
  return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2 : 3;
}

}  // namespace clvet::checks
