// These functions spell values for findings about calls.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "layer/model/memory.hpp"

namespace clvet::checks {

/// Returns the number, and its signed value when that is the likelier meaning: "18446744073709551612 (-4)".
std::string describe_size(uint64_t size);

/// Returns text such as "{4, 4, 1}".
std::string describe_triple(const size_t* values);

/// Returns text such as "device #1 (NVIDIA H100)".
std::string describe_device(const Device& device);

/// Returns text such as "image #2 (2D, 640 x 480 pixels)".
std::string describe_image(const Memory& image);

/// Returns text such as "2D array".
std::string_view describe_image_type(cl_mem_object_type type);

/// Returns text such as "{CL_RGBA, CL_FLOAT}".
std::string describe_format(cl_image_format format);

std::string describe_memory_flags(cl_mem_flags flags);

/// Joins the items with commas, and stops after `limit` of them.
std::string describe_list(std::span<const std::string> items, size_t limit);

/// Returns how many coordinates an image of this type has, array layers included.
size_t axes_of(cl_mem_object_type type);

}  // namespace clvet::checks
