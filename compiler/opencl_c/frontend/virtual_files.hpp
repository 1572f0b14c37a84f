// Says where the files that exist only in the helper's memory appear to be.
#pragma once

#include <string>
#include <string_view>

namespace clvet::compiler {

inline constexpr std::string_view kVirtualRoot = "/clvet-virtual/";
inline constexpr std::string_view kSystemFolder = "/clvet-virtual/system/";
inline constexpr std::string_view kEmbeddedFolder = "/clvet-virtual/embedded/";
inline constexpr std::string_view kProgramFolder = "/clvet-virtual/program/";
inline constexpr std::string_view kProgramFile = "/clvet-virtual/program/<source>";
inline constexpr std::string_view kOptionsFile = "/clvet-virtual/program/<build options>";

/// Gives the name that a finding shows for a file, which is empty for the program's own source.
inline std::string shown_file_name(std::string_view path) {
  if (path == kProgramFile) return {};
  if (path.starts_with(kProgramFolder)) path.remove_prefix(kProgramFolder.size());
  if (path.starts_with(kEmbeddedFolder)) path.remove_prefix(kEmbeddedFolder.size());
  return std::string(path);
}

}  // namespace clvet::compiler
