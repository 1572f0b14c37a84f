#pragma once

#include "common/kernel/helper_protocol.hpp"

namespace clvet::compiler {

/// Does all of the helper's work but its input and output, so that tests can call it.
HelperResponse serve(const HelperRequest& request);

}  // namespace clvet::compiler
