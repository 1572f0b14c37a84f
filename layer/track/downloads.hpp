// Tracks non-blocking reads and maps, until the application has waited for them or no longer can.
#pragma once

#include "layer/model/command.hpp"
#include "layer/model/finding.hpp"

namespace clvet::track {

void record_download(const Command& command, State& state);

/// Raises AbandonedDownload for those that the end of this queue puts out of reach, and forgets them.
void abandon_downloads(const Queue& queue, State& state, Findings& found);

}  // namespace clvet::track
