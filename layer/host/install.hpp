#pragma once

namespace clvet::host {

/// Starts following the host memory that OpenCL uses.
void install();

}  // namespace clvet::host
