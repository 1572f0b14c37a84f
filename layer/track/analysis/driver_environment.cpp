#include "layer/track/analysis/driver_environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/kernel/build_options.hpp"

namespace clvet {
namespace {

struct OptionsVariable {
  std::string_view platform;  // The platform's name starts with this.
  const char* name;
  bool is_appended = false;  // Otherwise clvet does not know how it combines with the application's options.
};

constexpr OptionsVariable kOptionsVariables[] = {
    {.platform = "Portable Computing Language", .name = "POCL_EXTRA_BUILD_FLAGS", .is_appended = true},
    {.platform = "AMD", .name = "AMD_OCL_BUILD_OPTIONS_APPEND", .is_appended = true},
    {.platform = "AMD", .name = "AMD_OCL_BUILD_OPTIONS"},
    {.platform = "Intel", .name = "InjectApiBuildOptions"},
    {.platform = "Intel", .name = "InjectInternalBuildOptions"},
    {.platform = "Intel", .name = "IGC_ExtraOCLOptions"},
    {.platform = "Intel", .name = "IGC_ExtraOCLInternalOptions"},
    {.platform = "Clover", .name = "CLOVER_EXTRA_BUILD_OPTIONS"},
    {.platform = "Clover", .name = "CLOVER_EXTRA_COMPILE_OPTIONS"},
    {.platform = "clvk", .name = "CLVK_CLSPV_OPTIONS"},
    {.platform = "Oclgrind", .name = "OCLGRIND_BUILD_OPTIONS"},
    // Intel's Intercept Layer reads this one, above any driver.
    {.platform = "", .name = "CLI_AppendBuildOptions"},
};

constexpr std::string_view kSettingPrefixes[] = {"POCL_", "AMD_OCL_", "CL_CONFIG_", "IGC_", "RUSTICL_", "CLOVER_"};

}  // namespace

DriverOptions driver_options(std::string_view platform) {
  DriverOptions options;
  for (const OptionsVariable& variable : kOptionsVariables) {
    const char* value = platform.starts_with(variable.platform) ? std::getenv(variable.name) : nullptr;
    if (value == nullptr || *value == '\0') continue;
    if (variable.is_appended) {
      options.appended += std::string(" ") + value;
    } else {
      options.unmodelled_variable = variable.name;
    }
  }
  return options;
}

std::string driver_settings() {
  std::set<std::string_view> settings;
  for (char* const* entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string_view name = setting.substr(0, setting.find('='));
    if (name.find("CACHE") != std::string_view::npos) continue;
    const auto starts_name = [&](std::string_view prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(kSettingPrefixes, starts_name)) settings.insert(setting);
  }
  std::string text;
  for (const std::string_view setting : settings) text.append(setting) += '\n';
  return text;
}

std::optional<std::string> undo_driver_options(std::string_view platform, const TranslationUnit& unit) {
  const DriverOptions now = driver_options(platform);
  if (!now.unmodelled_variable.empty()) return std::nullopt;
  if (code_options(now.appended) != code_options(unit.driver_options.appended)) return std::nullopt;
  std::string directives;
  for (const BuildOption& option : parse_options(now.appended)) {
    if (option.kind == BuildOption::Kind::include_file || option.kind == BuildOption::Kind::undefine) {
      return std::nullopt;
    }
    if (option.kind == BuildOption::Kind::define) directives += "#undef " + macro_name_of(option) + "\n";
  }
  return directives;
}

}  // namespace clvet
