// A suppression file lists the findings to leave out, in TOML. docs/suppressions.md describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/record.hpp"

namespace clvet {

/// Matches a finding when each list that is not empty has a glob that matches.
struct Suppression {
  std::vector<std::string> ids;
  std::vector<std::string> kernels;
  std::vector<std::string> functions;
  std::vector<std::string> files;
  std::vector<std::string> libraries;
  std::vector<std::string> messages;
  std::vector<std::string> calls;
  std::vector<std::string> code;
  std::string reason;
  uint32_t line = 0;  // where the entry starts
};

struct Suppressions {
  std::string path;
  std::vector<Suppression> entries;  // those without an error
  std::vector<std::string> errors;   // each names the file and, where it has one, the line

  static Suppressions load(const std::string& path);
  static Suppressions parse(std::string_view text, const std::string& path);

  /// Returns the index of the first entry that matches.
  std::optional<size_t> match(const FindingRecord& finding) const;
};

/// Returns the entry as it would stand in a file.
std::string to_toml(const Suppression& entry);

}  // namespace clvet
