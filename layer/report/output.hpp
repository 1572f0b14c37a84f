// Everything about where this process's output goes, for the parts that need several of these headers.
#pragma once

#include "layer/report/log_file.hpp"
#include "layer/report/run.hpp"
#include "layer/report/suppression_file.hpp"
#include "layer/report/terminal.hpp"

namespace clvet {

inline bool log_has_gaps() { return log_lost_records(); }

}  // namespace clvet
