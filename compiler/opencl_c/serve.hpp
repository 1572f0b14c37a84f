#pragma once

#include "common/kernel/helper_protocol.hpp"

namespace clvet::compiler {

/// All that the helper does, less its input and output.
HelperResponse serve(const HelperRequest& request);

}  // namespace clvet::compiler
