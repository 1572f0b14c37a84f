#include "cli/support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <glob.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "cli/support/console.hpp"
#include "common/base/files.hpp"
#include "common/formats/profile.hpp"

namespace clvet::cli {

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path() / "clvet-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) throw Misuse(fmt::format("cannot make {}: {}", name, strerror(errno)));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path installed_path(std::string_view relative) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

std::vector<std::string> paths_matching(const std::string& glob) {
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(glob.c_str(), 0, nullptr, &found) == 0) paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

void write_private_file(const std::string& path, std::string_view text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file || !write_all(*file, text)) {
    throw Misuse(fmt::format("cannot write {}: {}", path, strerror(errno)));
  }
}

Suppressions load_suppressions_or_refuse(const std::string& path) {
  Suppressions suppressions = Suppressions::load(path);
  const std::vector<std::string>& errors = suppressions.errors;
  if (errors.empty()) return suppressions;
  for (size_t index = 0; index + 1 < errors.size(); ++index) say(errors[index]);
  throw Misuse(errors.back());
}

DeviceProfile load_profile_or_refuse(const std::string& target) {
  try {
    return load_profile(target);
  } catch (const BadProfile& error) {
    throw Misuse(error.what());
  }
}

}  // namespace clvet::cli
