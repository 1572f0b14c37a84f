#pragma once

#include <vector>

#include "common/formats/record.hpp"

namespace clvet::cli {

/// Adds functions and lines from the files as they now are on disk, and takes clvet's own frames off.
void symbolize(const std::vector<std::vector<Frame>*>& stacks);

}  // namespace clvet::cli
