// This process's log file and terminal.
#pragma once

#include <string>
#include <string_view>

#include "common/formats/log_format.hpp"
#include "common/formats/suppressions.hpp"

namespace clvet {

/// Fixes the run's id and the folder that relative paths start from. Called when the library is loaded.
void join_run();

/// Chooses the log file for this process. Called at its first OpenCL call, and again in the child of a fork.
void open_log();

const RecordOrigin& log_origin();

/// Absolute; empty when there is no log.
const std::string& log_path();

/// Appends whole lines with one write. The first failure prints a warning.
void write_log(std::string_view lines);
bool log_has_gaps();

/// Names the flight recorder's file in the start record, which is written after the subsystems are installed.
void set_recorder_path(std::string path);
void log_start();

const Suppressions& suppressions();

/// Writes text that ends in a newline to stderr.
void print(std::string_view text);
void warn(std::string_view message);
bool prints_color();

}  // namespace clvet
