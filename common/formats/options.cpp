#include "common/formats/options.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/paths.hpp"

namespace clvet {
namespace {

using Complaint = std::optional<std::string>;

constexpr std::string_view kModes = "api|default|deep";
constexpr std::string_view kFailLevels = "error|warning|unchecked";
constexpr std::string_view kErrorActions = "continue|abort|trap";
constexpr std::string_view kBadAccessActions = "skip|perform";
constexpr std::string_view kColorChoices = "auto|always|never";
constexpr std::string_view kChoices = "driver|first|second";

/// `choices` spells the enumerators in their order.
template <auto member, const std::string_view& choices>
Complaint set_choice(std::string_view value, Settings& settings) {
  const std::vector<std::string_view> names = split(choices, '|');
  const auto found = std::ranges::find(names, lower_case(trimmed(value)));
  if (found == names.end()) return fmt::format("'{}' is not one of {}", value, fmt::join(names, ", "));
  settings.*member = static_cast<std::remove_reference_t<decltype(settings.*member)>>(found - names.begin());
  return std::nullopt;
}

template <bool Settings::* member>
Complaint set_switch(std::string_view value, Settings& settings) {
  const std::string word = lower_case(trimmed(value));
  const bool on = word == "1" || word == "on" || word == "yes" || word == "true";
  const bool off = word == "0" || word == "off" || word == "no" || word == "false";
  if (!on && !off) return fmt::format("'{}' is neither on nor off", value);
  settings.*member = on;
  return std::nullopt;
}

template <std::vector<std::string> Settings::* member>
Complaint set_checks(std::string_view value, Settings& settings) {
  std::vector<std::string> unknown;
  for (const std::string_view typed : split(value, ',')) {
    const std::string glob = normal_check_id(typed);
    const std::vector<std::string> ids = checks_matching(glob);
    if (ids.empty() && !glob.empty()) unknown.push_back(unknown_check(glob));
    (settings.*member).insert((settings.*member).end(), ids.begin(), ids.end());
  }
  if (unknown.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(unknown, ", and "));
}

Complaint set_kernels(std::string_view value, Settings& settings) {
  for (const std::string_view glob : split(value, ',')) {
    if (!trimmed(glob).empty()) settings.kernels.emplace_back(trimmed(glob));
  }
  return std::nullopt;
}

Complaint set_exit_code(std::string_view value, Settings& settings) {
  const std::string_view digits = trimmed(value);
  uint8_t code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    return fmt::format("'{}' is not an exit status from 0 to 255", value);
  }
  settings.error_exitcode = code;
  return std::nullopt;
}

Complaint set_hang_after(std::string_view value, Settings& settings) {
  constexpr double kLongest = 1e9;
  const std::string_view digits = trimmed(value);
  double seconds = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), seconds);
  if (error != std::errc() || end != digits.data() + digits.size() || !(seconds > 0 && seconds <= kLongest)) {
    return fmt::format("'{}' is not a number of seconds above 0", value);
  }
  settings.hang_after = seconds;
  return std::nullopt;
}

Complaint set_log(std::string_view value, Settings& settings) {
  Complaint complaint = fault_in_log_pattern(value);
  if (!complaint) settings.log = value;
  return complaint;
}

template <std::string Settings::* member>
Complaint set_path(std::string_view value, Settings& settings) {
  settings.*member = value;
  return std::nullopt;
}

Complaint set_captured_launches(std::string_view value, Settings& settings) {
  for (const std::string_view entry : split(value, ',')) {
    const std::string_view name = trimmed(entry);
    const size_t colon = name.rfind(':');
    const std::string_view digits = name.substr(colon + 1);
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (colon == std::string_view::npos || colon == 0 || end != digits.data() + digits.size() || number == 0) {
      return fmt::format("'{}' is not a kernel's name and a launch's number from 1, such as blur:3", name);
    }
    settings.captured_launches.push_back({std::string(name.substr(0, colon)), number});
  }
  return std::nullopt;
}

constexpr auto kOptions = std::to_array<Option>({
    {"--mode", "CLVET_MODE", kModes, "Which checks run; each mode adds to the one before",
     set_choice<&Settings::mode, kModes>},
    {"--log", "CLVET_LOG", "FILE", "The JSON Lines log; %p, %h and %q{VAR} stand for pid, host and a variable",
     set_log},
    {"--error-exitcode", "CLVET_ERROR_EXITCODE", "N",
     "Exit status when the program exits 0 with a finding (66 under clvet run)", set_exit_code},
    {"--fail-on", "CLVET_FAIL_ON", kFailLevels, "What counts for that status; each level includes those before it",
     set_choice<&Settings::fail_on, kFailLevels>},
    {"--on-error", "CLVET_ON_ERROR", kErrorActions, "What an error does; trap stops a debugger in the offending call",
     set_choice<&Settings::on_error, kErrorActions>},
    {"--enable", "CLVET_ENABLE", "ID,...", "Turn on single checks", set_checks<&Settings::enable>},
    {"--disable", "CLVET_DISABLE", "ID,...", "Turn off single checks", set_checks<&Settings::disable>},
    {"--kernels", "CLVET_KERNELS", "GLOB,...", "Which kernels get kernel checks; -name excludes", set_kernels},
    {"--proofs", "CLVET_PROOFS", "on|off", "With off, every access is checked on the device",
     set_switch<&Settings::proofs>},
    {"--prepared-launches", "CLVET_PREPARED_LAUNCHES", "on|off", "With off, a repeated launch is checked in full again",
     set_switch<&Settings::prepared_launches>},
    {"--bad-access", "CLVET_BAD_ACCESS", kBadAccessActions, "What a kernel's bad access does once it is reported",
     set_choice<&Settings::bad_access, kBadAccessActions>},
    {"--hang-after", "CLVET_HANG_AFTER", "SECONDS", "Report a hang and end the process when one wait lasts this long",
     set_hang_after},
    {"--target", "CLVET_TARGET", "FILE|minimum", "Also check against this device, from 'clvet profile'",
     set_path<&Settings::target>},
    {"--suppress", "CLVET_SUPPRESS", "FILE", "A TOML file of findings to leave out", set_path<&Settings::suppress>},
    {"--results", "CLVET_RESULTS", "DIR", "Record what each command wrote, for 'clvet diff'",
     set_path<&Settings::results>},
    {"--capture", "CLVET_CAPTURE", "DIR", "Save the first launch of each finding, for 'clvet replay'",
     set_path<&Settings::capture>},
    {"--capture-launch", "CLVET_CAPTURE_LAUNCH", "KERNEL:N,...", "Save these launches too; N counts from 1",
     set_captured_launches},
    {"--trace", "CLVET_TRACE", "", "Log every call", set_switch<&Settings::trace>},
    {"--quiet", "CLVET_QUIET", "", "Print no findings and no summary; the log still has them",
     set_switch<&Settings::quiet>},
    {"--notes", "CLVET_NOTES", "", "Print notes as well as errors and warnings", set_switch<&Settings::notes>},
    {"--color", "CLVET_COLOR", kColorChoices, "Colour on the terminal; auto honours NO_COLOR",
     set_choice<&Settings::color, kColorChoices>},
});

/// A check relies on what its mode sets up, so enabling one brings in that mode without the mode's other checks.
void raise_mode_for_enabled_checks(Settings& settings) {
  const auto lists = [](const std::vector<std::string>& ids, const CheckInfo& check) {
    return std::ranges::find(ids, check.id) != ids.end();
  };
  const Mode chosen = settings.mode;
  // Recording and capturing need the types and the footprints that the helper finds.
  if (!settings.results.empty() || !settings.capture.empty() || !settings.captured_launches.empty()) {
    settings.mode = std::max(chosen, Mode::standard);
  }
  for (const CheckInfo& check : all_checks()) {
    if (lists(settings.enable, check) && !lists(settings.disable, check)) {
      // Default mode finds only the races that a proof can, so asking for the check asks for the others.
      settings.mode = std::max(settings.mode, check.number == CheckId::data_race ? Mode::deep : check.mode);
    }
  }
  for (const CheckInfo& check : all_checks()) {
    const bool came_with_mode = check.mode > chosen && check.mode <= settings.mode;
    if (came_with_mode && !lists(settings.enable, check)) settings.disable.emplace_back(check.id);
  }
}

}  // namespace

std::span<const Option> all_options() { return kOptions; }

Settings read_settings(std::vector<std::string>& complaints) {
  Settings settings;
  for (const Option& option : kOptions) {
    const std::string value = environment_value(option.variable);
    if (value.empty()) continue;
    if (const Complaint complaint = option.apply(value, settings)) {
      complaints.push_back(printable(fmt::format("{}: {}", option.variable, *complaint)));
    }
  }
  raise_mode_for_enabled_checks(settings);
  settings.run = environment_value(kRunVariable);
  settings.supervised = environment_value(kSupervisedVariable) == "1";
  settings.region = environment_value(kRegionVariable);
  set_choice<&Settings::choices, kChoices>(environment_value(kChoicesVariable), settings);
  return settings;
}

bool Settings::checks_kernel(const std::string& name) const {
  bool any_included = false;
  bool included = false;
  for (const std::string& glob : kernels) {
    if (glob.starts_with('-')) {
      if (matches_glob(glob.substr(1), name)) return false;
    } else {
      any_included = true;
      included = included || matches_glob(glob, name);
    }
  }
  return included || !any_included;
}

bool Settings::colors(int descriptor) const {
  if (color != ColorChoice::automatic) return color == ColorChoice::always;
  return environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb" && isatty(descriptor) == 1;
}

bool fails(const SummaryRecord& summary, FailOn level) {
  const bool has_unchecked = summary.launches.unchecked > 0 || summary.not_checked > 0;
  return summary.errors > 0 || (level >= FailOn::warning && summary.warnings > 0) ||
         (level >= FailOn::unchecked && has_unchecked);
}

std::string normal_check_id(std::string_view typed) {
  std::string id = lower_case(trimmed(typed));
  std::ranges::replace(id, '_', '-');
  return id;
}

std::vector<std::string> checks_matching(const std::string& glob) {
  std::vector<std::string> ids;
  for (const CheckInfo& check : all_checks()) {
    if (matches_glob(glob, std::string(check.id))) ids.emplace_back(check.id);
  }
  return ids;
}

std::string unknown_check(std::string_view id) {
  std::vector<std::string_view> ids;
  for (const CheckInfo& check : all_checks()) ids.push_back(check.id);
  const std::string suggestion = did_you_mean(id, ids);
  return fmt::format("there is no check '{}'{}", id, suggestion.empty() ? "; 'clvet checks' lists them" : suggestion);
}

}  // namespace clvet
