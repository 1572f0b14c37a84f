#pragma once

namespace clvet::python {

/// Adds Python's frames to call stacks, if the process has an interpreter.
void install();

}  // namespace clvet::python
