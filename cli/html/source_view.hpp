#pragma once

#include <string>

#include "common/formats/record.hpp"

namespace clvet::cli {

/// Shows the line in the colours of OpenCL C, with the finding's stretch marked and labelled.
std::string source_view(const KernelLine& at);

}  // namespace clvet::cli
