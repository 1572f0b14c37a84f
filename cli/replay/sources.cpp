#include "cli/replay/sources.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <set>

#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/kernel/build_options.hpp"

namespace clvet::cli {
namespace {

namespace fs = std::filesystem;

/// Treats `root` as the top of the file system, above which no ".." leads.
fs::path below(const fs::path& root, const fs::path& path) {
  if (path.native().find('\0') != std::string::npos)
    throw Misuse("the capture is damaged: a header has no proper name");
  return root / (fs::path("/") / path).lexically_normal().relative_path();
}

void make_folders(const fs::path& path) {
  if (!stored::make_private_folder(path))
    throw Misuse(fmt::format("cannot make {}: {}", path.string(), strerror(errno)));
}

std::string path_option(std::string_view flag, const fs::path& path) {
  const std::string_view quote = path.native().find(' ') != std::string::npos ? "\"" : "";
  return fmt::format(" {0} {1}{2}{1}", flag, quote, path.string());
}

/// Makes an #include of an absolute path look in the root's folder instead.
void relativize_includes(std::string& text, const std::set<std::string_view>& paths) {
  for (const std::string_view opening : {"\"/", "</"}) {
    for (size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
      const std::string_view rest = std::string_view(text).substr(at + 1);
      const std::string_view path = rest.substr(0, rest.find_first_of("\"<>\n"));
      // A space in front keeps every column where it was.
      if (paths.contains(path)) text.replace(at, 2, {' ', opening.front()});
    }
  }
}

stored::CapturedUnit unpack_unit(stored::CapturedUnit unit, const fs::path& folder, const fs::path& root) {
  if (unit.headers.empty() && unit.files.empty()) return unit;
  std::set<std::string_view> paths;
  for (const stored::NamedText& file : unit.files) paths.insert(file.name);
  const auto write = [&](const fs::path& path, std::string text) {
    relativize_includes(text, paths);
    make_folders((folder / path).parent_path());
    write_private_file(folder / path, text);
  };
  const fs::path given = root / "given";
  const fs::path disk = root / "disk";
  for (const stored::NamedText& header : unit.headers) write(below(given, header.name), header.text);
  for (const stored::NamedText& file : unit.files) write(below(disk, file.name), file.text);
  relativize_includes(unit.source, paths);

  const auto on_disk = [&](std::string path) {
    std::erase(path, '"');
    return below(disk, fs::path(unit.working_directory) / path);
  };
  // A path with ".." resolves only if the folder that it starts from is there.
  const auto search_in = [&](const fs::path& path) {
    make_folders(folder / path);
    return path_option("-I", path);
  };
  std::string options = search_in(given);
  for (const BuildOption& option : parse_options(unit.options)) {
    if (option.kind == BuildOption::Kind::include_folder) {
      options += search_in(on_disk(option.value));
    } else if (option.kind == BuildOption::Kind::include_file) {
      options += path_option("-include", on_disk(option.value));
    } else {
      options += ' ' + option.text;
    }
  }
  unit.options = options + search_in(on_disk("")) + search_in(disk);
  return unit;
}

}  // namespace

std::vector<stored::CapturedUnit> unpack_sources(const stored::Capture& capture, const fs::path& folder) {
  std::vector<stored::CapturedUnit> units;
  units.reserve(capture.units.size());
  for (const stored::CapturedUnit& unit : capture.units) {
    units.push_back(unpack_unit(unit, folder, fmt::format("headers{}", units.size())));
  }
  return units;
}

bool needs_linking(const stored::Capture& capture) {
  return capture.units.size() > 1 || !capture.launch.link_options.empty();
}

}  // namespace clvet::cli
