// Lays a captured program's headers out in a folder, so that it builds on any machine.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/stored/capture.hpp"

namespace clvet::cli {

/// Writes the headers below `folder`, whatever their names say. Returns the units with the sources and options that
/// find them there when `folder` is the working directory. Throws Misuse.
std::vector<stored::CapturedUnit> unpack_sources(const stored::Capture& capture, const std::filesystem::path& folder);

/// Says whether the units are compiled and then linked, rather than built in one call.
bool needs_linking(const stored::Capture& capture);

}  // namespace clvet::cli
