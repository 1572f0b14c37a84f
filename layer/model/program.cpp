#include "layer/model/program.hpp"

#include <algorithm>

namespace clvet {

bool Sources::depends_on_disk() const {
  return std::ranges::any_of(units, [](const TranslationUnit& unit) { return !unit.files; });
}

const ProgramBuild* Program::build_for(const Device& device) const { return entry_for_device(builds, device); }

}  // namespace clvet
