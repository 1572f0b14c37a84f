// Conditionals must go the way they go in the driver's compiler, which alone knows what it predefines.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/kernel/helper_protocol.hpp"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace clvet::compiler {

/// Collects the names that conditionals depend on and that a driver could have predefined.
void watch_conditionals(clang::Preprocessor& preprocessor, std::set<std::string>& names);

/// Gives those of `wanted` that have no answer. If there is one, the names that programs commonly test come with it,
/// since a probe costs the same for one name as for hundreds.
std::vector<std::string> names_to_probe(const std::set<std::string>& wanted, const std::vector<MacroAnswer>& answers,
                                        const DeviceFacts& device);

/// Gives directives that bring Clang's predefined macros into line with the answers.
std::string directives_for(const std::vector<MacroAnswer>& answers);

}  // namespace clvet::compiler
