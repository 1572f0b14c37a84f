#include "cli/check/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "cli/check/source_file.hpp"
#include "cli/formats/formats.hpp"
#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/formats/options.hpp"
#include "common/kernel/build_options.hpp"

namespace clvet::cli {
namespace {

bool has_unknown_option(std::string_view options) {
  return std::ranges::count(parse_options(options), BuildOption::Kind::unknown, &BuildOption::kind) != 0;
}

/// The shell has taken the quotes off a word with a space, unless that word is itself several options.
std::string as_build_option(const std::string& word) {
  if (word.find(' ') == std::string::npos || !has_unknown_option(word)) return word;
  const size_t flag = word.starts_with("-D") || word.starts_with("-I") ? 2 : 0;
  return fmt::format("{}\"{}\"", word.substr(0, flag), word.substr(flag));
}

std::string build_options_of(const CheckRequest& request) {
  std::string options;
  for (const std::string& word : request.build_options) options += as_build_option(word) + ' ';
  for (const BuildOption& option : parse_options(options)) {
    if (option.kind == BuildOption::Kind::unknown)
      throw Misuse(fmt::format("'{}' is no build option that clvet knows; files go before the --", option.text));
  }
  return options;
}

/// With no program to keep running, a bad variable stops the command as a bad flag does.
Settings settings_of(const CheckRequest& request) {
  set_variables(request.options);
  std::vector<std::string> complaints;
  Settings settings = read_settings(complaints);
  if (!complaints.empty()) throw Misuse(complaints.front());
  return settings;
}

}  // namespace

int check_files(const CheckRequest& request) {
  if (request.files.empty()) throw Misuse("check what? Use: clvet check FILE.cl... [-- BUILD OPTIONS]");
  const Settings settings = settings_of(request);
  const std::string options = build_options_of(request);
  const Suppressions suppressions =
      settings.suppress.empty() ? Suppressions() : load_suppressions_or_refuse(settings.suppress);
  std::optional<DeviceProfile> target;
  if (!settings.target.empty()) target = load_profile_or_refuse(settings.target);

  bool has_unchecked_file = false;
  std::set<std::string> printed;  // Several files may include one header.
  for (const std::string& path : request.files) {
    FileVerdict verdict = check_source_file(path, options, target);
    for (const FindingRecord& finding : verdict.findings) {
      if (std::ranges::count(settings.disable, finding.id) != 0 || suppressions.match(finding)) continue;
      const std::string line = gnu_line(finding);
      if (printed.insert(line).second) print_result(line);
    }
    if (verdict.failure.empty()) continue;
    say(fmt::format("cannot check {}: {}", path, verdict.failure));
    has_unchecked_file = true;
  }
  if (has_unchecked_file) return kMisuseStatus;
  return printed.empty() ? 0 : settings.error_exitcode.value_or(kFindingsStatus);
}

}  // namespace clvet::cli
