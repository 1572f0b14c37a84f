#include "layer/model/program.hpp"

#include <algorithm>

namespace clvet {

bool Sources::may_include() const {
  const auto mentions_it = [](const std::string& text) { return text.find("include") != std::string::npos; };
  return std::ranges::any_of(
      units, [&](const TranslationUnit& unit) { return mentions_it(unit.source) || mentions_it(unit.options); });
}

const ProgramBuild* Program::build_for(const Device& device) const { return entry_for_device(builds, device); }

}  // namespace clvet
