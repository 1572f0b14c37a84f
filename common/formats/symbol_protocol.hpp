// How to talk to clvet-symbolize.
//
// It reads lines of "OFFSET MODULE", with the offset in hexadecimal and counted from the module's load bias. For each
// it writes a line "FUNCTION\tFILE\tLINE\tOFFSET\tMODULE" for every frame, inlined ones first, and an empty line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/record.hpp"

namespace clvet {

std::string symbol_request_line(std::string_view module, uint64_t offset);
std::string symbol_answer(const std::vector<Frame>& frames);
std::vector<std::vector<Frame>> parse_symbol_answers(std::string_view text);

/// Whether this module is clvet or an OpenCL loader.
bool is_opencl_plumbing(std::string_view module);

/// Takes clvet and the loader off a stack, and whatever called main() or started the thread.
void trim_to_application(std::vector<Frame>& stack);

/// The same for a stack with an interpreter's frames, which take the place of the interpreter's own native ones.
std::vector<Frame> application_stack(std::vector<Frame> native, const std::vector<Frame>& interpreted);

}  // namespace clvet
