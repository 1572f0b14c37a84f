// These functions write this process's log file.
#pragma once

#include <string>
#include <string_view>

#include "common/formats/log_format.hpp"

namespace clvet {

/// Chooses the log file. Call it at the first OpenCL call, and again in the child of a fork.
void open_log();

const RecordOrigin& log_origin();

/// The path is absolute, or empty when there is no log.
const std::string& log_path();

/// Appends whole lines with one write. The first failure prints a warning.
void write_log(std::string_view lines);
bool log_lost_records();

/// Names the flight recorder's file in the start record, which is written after the subsystems are installed.
void set_recorder_path(std::string path);
void log_start();

}  // namespace clvet
