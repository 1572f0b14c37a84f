// `clvet report` merges logs and shows their findings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/formats/report.hpp"
#include "common/formats/options.hpp"

namespace clvet::cli {

enum class Format : uint8_t { text, json, sarif, junit, html, gnu };

struct ReportRequest {
  std::vector<std::string> logs;  // files or folders; when empty, those of the last run
  std::optional<Format> format;   // when unset, from the name of the output
  std::string output;
  std::string run;
  bool all_runs = false;
  std::vector<std::string> ids;
  std::vector<std::string> kernels;
  std::optional<Severity> severity;  // the lowest to show
  std::string object;
  std::string baseline;
  std::string suppress;
  bool generate_suppressions = false;
  bool launches = false;
  std::optional<FailOn> fail_on;
  std::string source_root = ".";
  ColorChoice color = ColorChoice::automatic;
};

/// Writes it where and how the request says.
void write_report(const Report& report, const ReportRequest& request);

/// Returns the exit status.
int report(const ReportRequest& request);

}  // namespace clvet::cli
