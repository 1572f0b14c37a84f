// Writes a captured launch as a C program that needs only an OpenCL loader.
#pragma once

#include <filesystem>

#include "common/stored/capture.hpp"

namespace clvet::cli {

/// The folder gets main.c, and the sources and data that it reads. Throws Misuse.
void export_program(const stored::Capture& capture, const std::filesystem::path& folder);

}  // namespace clvet::cli
