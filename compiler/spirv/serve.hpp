#pragma once

#include "common/kernel/helper_protocol.hpp"
#include "compiler/spirv/catalog/debug_info.hpp"

namespace clvet::compiler::spirv {

/// Serves a request whose units are all SPIR-V. The source files that their debug information names are quoted if they
/// can be read.
HelperResponse serve(const HelperRequest& request);
/// Does the same with another way to come by those files.
HelperResponse serve(const HelperRequest& request, const SourceReader& read_source);

}  // namespace clvet::compiler::spirv
