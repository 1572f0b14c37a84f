// These hashes decide when two findings are the same one.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "common/formats/record.hpp"

namespace clvet::cli {

/// Returns the frames in the program's own sources, as opposed to installed libraries, or all if it has none.
std::vector<const Frame*> own_frames(const std::vector<Frame>& stack);

/// This hash is equal for one mistake at one place, in any process of the same build.
uint64_t hash_of_place(const FindingRecord& finding);

/// This hash also stays equal after lines have shifted, sizes have changed or the sources have moved to another folder.
uint64_t hash_of_kind(const FindingRecord& finding);

/// This hash also stays equal when another release words the finding differently, or gives it another severity.
uint64_t hash_of_origin(const FindingRecord& finding);

uint64_t hash_with(uint64_t hash, std::string_view text);
uint64_t hash_with(uint64_t hash, uint64_t number);

}  // namespace clvet::cli
