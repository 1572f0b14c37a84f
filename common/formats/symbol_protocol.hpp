// This file defines how to talk to clvet-symbolize.
//
// It reads lines of "OFFSET MODULE", with the offset in hexadecimal and counted from the module's load bias. For each
// it writes a line "FUNCTION\tFILE\tLINE\tOFFSET\tMODULE" for every frame, inlined ones first, and an empty line.
//
// With kSymbolizerDetaches in its environment it exits at once, and leaves a process that answers until its input ends.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/record.hpp"

namespace clvet {

inline constexpr const char* kSymbolizerDetaches = "CLVET_SYMBOLIZER_DETACHES";
/// A symbolizer that takes longer than this is given up.
inline constexpr unsigned kSymbolizerSeconds = 60;

std::string symbol_answer(const std::vector<Frame>& frames);

/// Runs clvet-symbolize on this input and returns its output. The layer and the command start it in different ways.
using RunSymbolizer = std::string (*)(const std::string& input);

/// Returns the frames at each address, inlined ones first. An address that cannot be resolved stays as it was given.
/// The symbolizer runs at most once.
std::vector<std::vector<Frame>> resolve_addresses(std::span<const Frame> addresses, RunSymbolizer run);

/// Tells whether this module is clvet or an OpenCL loader.
bool is_opencl_plumbing(std::string_view module);

/// Takes clvet and the loader off a stack, and whatever called main() or started the thread. The frames of an
/// interpreted program take the place of the interpreter's own native ones.
std::vector<Frame> application_stack(std::vector<Frame> native, const std::vector<Frame>& interpreted);

}  // namespace clvet
