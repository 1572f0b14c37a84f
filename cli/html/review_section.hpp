#pragma once

#include <string>

#include "cli/formats/report.hpp"

namespace clvet::cli {

/// Shows how the process ended, and what points at the cause.
std::string review_card(const Review& review, const Report& report);

/// `ending` closes the timeline, unless it is empty.
std::string timeline_card(const Recording& recording, const std::string& ending);

std::string html_table(const Table& table);

}  // namespace clvet::cli
