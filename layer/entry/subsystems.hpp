#pragma once

namespace clvet {

/// Registers every subsystem's observers. It runs once, at the process's first OpenCL call.
void install_subsystems();

}  // namespace clvet
