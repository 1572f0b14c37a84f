// This file turns a recording into titled tables, which the text and the HTML report each lay out.
#pragma once

#include <string>
#include <vector>

#include "common/formats/recorder.hpp"

namespace clvet::cli {

struct Table {
  std::string title;
  std::vector<std::vector<std::string>> rows;
};

/// The tables show what was in flight, the last calls of each thread, the live objects and the open mappings.
std::vector<Table> tables_of(const Recording& recording);

/// Returns a sentence for each command that was running when the process was last seen in a long wait.
std::vector<std::string> running_lines(const Recording& recording);

/// The row holds the call's time, its place in the program, and the call.
std::vector<std::string> row_of(const RecordedCall& call);

/// Returns text such as "main app.c:32" for the innermost frame that is the program's own.
std::string site_of(const std::vector<Frame>& stack);
std::string seconds_of(uint64_t nanoseconds);

}  // namespace clvet::cli
