// Remembers which files the application has opened, since a kernel's source is likely to be among them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clvet {

/// It is async-signal-safe, and leaves errno alone.
void note_opened_file(const char* path);

/// Marks the present moment for files_opened_before.
uint64_t mark_of_opened_files();

/// Returns absolute paths, the latest first. The oldest of very many are forgotten.
std::vector<std::string> files_opened_before(uint64_t mark);

}  // namespace clvet
