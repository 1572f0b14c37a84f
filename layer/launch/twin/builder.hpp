// Has the application's driver build a twin, or loads the binary that it made in an earlier run.
#pragma once

#include <string>

#include "layer/launch/twin/handles.hpp"
#include "layer/model/object.hpp"
#include "layer/track/analysis/analysis.hpp"

namespace clvet::twin {

/// The application's options, less those that preprocessing has used up, and with warnings off.
std::string twin_options(std::string_view options);

/// Null when the build fails, and then `why_not` says so.
Owned<cl_program> build_twin(Context& context, const Analysis& analysis, const TwinRequest& request,
                             const std::vector<std::string>& units, std::string& why_not);

}  // namespace clvet::twin
