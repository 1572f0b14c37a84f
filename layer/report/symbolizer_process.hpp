// Runs clvet-symbolize. Each start reads the debug information again, so a process with many distinct stacks keeps one
// symbolizer alive. Most processes have few findings, and keep neither a symbolizer nor a descriptor.
#pragma once

#include <string>

namespace clvet {

/// Returns the answers to whole lines of requests. Only the holder of a Symbolizer may call it.
std::string run_symbolizer(const std::string& requests);

}  // namespace clvet
