// Implements what a program can tell and ask clvet through clvet.h. Any of it may precede the first OpenCL call.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "common/formats/record.hpp"

namespace clvet::annotate {

void name_object(const void* handle, std::string_view name);

void begin_region(std::string_view name);
void end_region();
/// Leaves every region, and enters this one.
void reset_region(std::string_view name);

void set_paused(std::string_view check_id, bool paused);

}  // namespace clvet::annotate
