// Objects that merely live until exit share one object-leak finding. Each of its related places, with the detail and
// the object of the same index, stands for a finding of its own wherever suppressions and baselines are matched.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "common/formats/record.hpp"
#include "common/formats/suppressions.hpp"

namespace clvet {

std::string message_of_leak_list(size_t places);

/// Returns the finding that each listed place would be alone. A finding that is no list has none.
std::vector<FindingRecord> listed_leaks(const FindingRecord& finding);

/// Takes the places that `is_known` picks out of a list. Returns true if that leaves nothing, or if it picks a finding
/// that is no list.
bool remove_parts(FindingRecord& finding, const std::function<bool(const FindingRecord&)>& is_known);

/// Takes out what the suppressions match, and tells `count_hit` the entry of each match. Returns true if nothing is
/// left.
bool apply_suppressions(const Suppressions& suppressions, FindingRecord& finding,
                        const std::function<void(size_t)>& count_hit);

}  // namespace clvet
