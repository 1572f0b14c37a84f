// Has the application's driver build a twin, or loads the binary that it made in an earlier run.
#pragma once

#include <string>

#include "layer/launch/twin/owned_handle.hpp"
#include "layer/model/object.hpp"
#include "layer/track/analysis/analysis.hpp"

namespace clvet::twin {

OrUnchecked<Owned<cl_program>> build_twin(const Context& context, const Analysis& analysis, const TwinRequest& request,
                                          const std::vector<std::string>& units, bool is_spirv);

}  // namespace clvet::twin
