// The target is the device that --target describes.
#pragma once

#include <span>
#include <string>

#include "common/kernel/portability.hpp"
#include "layer/model/program.hpp"

namespace clvet {

struct LoadedTarget {
  std::optional<DeviceProfile> profile;
  std::string error;  // It says why a target that was given has no profile.
};

/// The first call reads the file.
const LoadedTarget& loaded_target();

/// Checks hear this when a program that its driver has built would not build for the target.
struct BuildNotPortable {
  const Program& program;
  std::span<const portability::Breach> breaches;
};

}  // namespace clvet
