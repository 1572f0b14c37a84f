// `clvet profile` prints the limits and features of a device, for --target.
#pragma once

#include <string>

namespace clvet::cli {

struct ProfileRequest {
  std::string device;
  bool minimum = false;  // the specification's, in place of a device's
};

/// Returns the exit status.
int profile(const ProfileRequest& request);

}  // namespace clvet::cli
