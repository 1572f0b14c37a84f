// Turns a captured object into the arguments that make it again. The replay and the exported program share these.
#pragma once

#include "common/api/opencl.hpp"
#include "common/stored/capture.hpp"

namespace clvet::cli {

/// Says whether the object gets memory of the host's own, at its captured alignment.
bool has_host_memory(const stored::CapturedObject& object);

cl_mem_flags flags_for(const stored::CapturedObject& object);

/// It lacks the parent's handle.
cl_image_desc image_description(const stored::CapturedObject& image);

}  // namespace clvet::cli
