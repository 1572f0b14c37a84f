// `clvet replay` runs a captured launch alone under the layer, or exports it.
#pragma once

#include <string>

#include "cli/diff/comparison.hpp"
#include "cli/run/run.hpp"

namespace clvet::cli {

/// The command starts itself again under the layer with this flag.
inline constexpr const char* kUnderLayerFlag = "--under-layer";

struct ReplayRequest {
  std::string file;
  std::string device;
  std::string export_folder;
  double tolerance = kDefaultTolerance;
  RunRequest run;  // without its command
  bool is_under_layer = false;
};

/// Returns the exit status.
int replay(const ReplayRequest& request);

}  // namespace clvet::cli
