// All launches are counted here, and those that stay unchecked get their note here.
#pragma once

#include <optional>
#include <variant>

#include "layer/model/launch.hpp"

namespace clvet {

namespace outcome {
struct Proven {};
struct Refused {};
/// The launch counts as unchecked until its twin's report has been read.
struct TwinEnqueued {};
}  // namespace outcome

using LaunchOutcome = std::variant<outcome::Proven, outcome::Refused, outcome::TwinEnqueued, Unchecked>;

// Call these with no lock held.

void count_launch(const Launch& launch, const LaunchOutcome& outcome);

/// Counts a launch that clvet kept from the driver. There is no snapshot when its handles were not sound.
void count_refused_launch(const std::optional<Launch>& launch);

/// Call this when the report of a twin that checks every access has been read.
void count_report_read(const Launch& launch);

/// Counts the cause and reports its note. Call it once for each launch whose twin's report is lost.
void note_unchecked(const Launch& launch, const Unchecked& reason);

}  // namespace clvet
