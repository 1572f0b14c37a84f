// These functions write a report as text, JSON, SARIF and JUnit XML.
#pragma once

#include <filesystem>
#include <string>

#include "cli/formats/report.hpp"
#include "common/formats/options.hpp"

namespace clvet::cli {

struct TextStyle {
  bool color = false;
  bool notes = false;
};

std::string as_text(const Report& report, TextStyle style);
/// Each line is "file:line:column: severity: message", which editors jump to.
std::string as_gnu(const Report& report, bool notes);
std::string gnu_line(const FindingRecord& finding);
std::string as_list_of_launches(const Report& report, bool color);
std::string as_json(const Report& report);

/// Files below `source_root` get relative addresses, which code-scanning services need.
std::string as_sarif(const Report& report, const std::filesystem::path& source_root);

/// Each finding is a test case. It fails when the finding counts at this level.
std::string as_junit(const Report& report, FailOn level);

}  // namespace clvet::cli
