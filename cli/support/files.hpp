#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/device_profile.hpp"
#include "common/formats/suppressions.hpp"

namespace clvet::cli {

struct FileCloser {
  void operator()(FILE* file) const { fclose(file); }
};
using File = std::unique_ptr<FILE, FileCloser>;

/// It is private to the user, and goes with all that it holds. Throws Misuse.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Returns a path below the install prefix or build tree that this program lies in.
std::filesystem::path installed_path(std::string_view relative);

std::vector<std::string> paths_matching(const std::string& glob);

/// Reports quote source code, so a new file is private to the user. Throws Misuse.
void write_private_file(const std::string& path, std::string_view text);

/// Prints every error in the file, and throws Misuse if there is any.
Suppressions load_suppressions_or_refuse(const std::string& path);

/// Takes the value of --target. Throws Misuse.
DeviceProfile load_profile_or_refuse(const std::string& target);

}  // namespace clvet::cli
