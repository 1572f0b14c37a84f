// Gathers what a reading without a driver has to say about places in the source.
#pragma once

#include <string>
#include <vector>

#include "common/kernel/helper_protocol.hpp"

namespace clang {
class Preprocessor;
class SourceLocation;
class SourceManager;
}  // namespace clang

namespace clvet::compiler {

/// Inside a macro, the place is where the macro was used.
SourceRemark remark_at(clang::SourceLocation location, const clang::SourceManager& sources, std::string text);

/// Adds the name of each extension that the user's own text enables.
void watch_extensions(clang::Preprocessor& preprocessor, std::vector<SourceRemark>& enabled);

}  // namespace clvet::compiler
