// This file describes the run that this process belongs to. Descendants join the same run through the environment.
#pragma once

#include <string>
#include <vector>

namespace clvet {

struct Run {
  std::string id;
  std::string first_directory;
  std::vector<std::string> routes;  // "preload", "layer" or "shim"

  /// Resolves a path against the first directory, since the application may change its own.
  std::string absolute(const std::string& path) const;
};

/// Call it when the library is loaded.
void join_run();
const Run& current_run();

}  // namespace clvet
