// These functions tell who this process is, and where its log and caches go.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/log_format.hpp"

namespace clvet {

/// Returns an empty string when the variable is not set.
std::string environment_value(const char* name);

/// The id is random, except that all ranks of one MPI job get the same id.
std::string new_run_id();

/// Describes this process, with its host and its MPI rank. Ask again after a fork.
RecordOrigin origin_of_this_process(std::string run);

/// Replaces %p, %h, %q{VAR} and %%.
std::string expand_log_path(std::string_view pattern, const RecordOrigin& origin);
/// Returns a glob for every file that the pattern can expand to.
std::string glob_of_log_pattern(std::string_view pattern);
std::optional<std::string> fault_in_log_pattern(std::string_view pattern);

// Both are created on demand, private to the user. Without a usable home they lie in the folder for
// temporary files, and when that fails too the result is empty.
std::string state_folder();
std::string cache_folder();

/// Creates a folder for the log of a run that was given none, and returns the log's path, or nothing on failure.
/// Making room for a new run removes all but the last 20 that ended and the last 20 that died.
std::string default_log_path(const std::string& run);

/// Returns the default logs that exist, newest first.
std::vector<std::string> default_logs();

}  // namespace clvet
