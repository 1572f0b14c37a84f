#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/formats/catalog.hpp"
#include "common/formats/options.hpp"

namespace clvet {

const Settings& load_settings();

/// Returns the environment's settings as they were when the library was loaded.
inline const Settings& settings() {
  static const Settings& loaded = load_settings();
  return loaded;
}
const std::vector<std::string>& settings_complaints();

/// Says whether the library came before libc and the loader, so that its own definitions interpose theirs.
bool is_preloaded();

/// Returns why a check does not run in this process, or an empty string when it does.
std::string reason_off(const CheckInfo& check);
bool is_enabled(CheckId check);

/// Lists a check as off in the summary, when it turns out that it cannot do all its work in this process.
void note_check_off(CheckId check, std::string reason);
std::vector<CheckOff> checks_off();

/// Returns the absolute path of libclvet.so.
const std::string& library_path();

/// Returns the path of one of clvet's private files, such as the helper.
std::string private_file(std::string_view name);

}  // namespace clvet
