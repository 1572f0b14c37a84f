#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/formats/catalog.hpp"
#include "common/formats/options.hpp"

namespace clvet {

/// The environment's settings as they were when the library was loaded.
const Settings& settings();
const std::vector<std::string>& settings_complaints();

/// Whether the library came before libc and the loader, so that its own definitions interpose theirs.
bool is_preloaded();

/// Why a check does not run in this process; empty when it does.
std::string reason_off(const CheckInfo& check);
bool is_enabled(CheckId check);

/// Lists a check as off in the summary, when it turns out that it cannot do all its work in this process.
void note_check_off(CheckId check, std::string reason);
std::vector<CheckOff> checks_off();

/// The absolute path of libclvet.so.
const std::string& library_path();

/// The path of one of clvet's private files, such as the helper.
std::string private_file(std::string_view name);

}  // namespace clvet
