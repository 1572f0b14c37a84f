// From one line of a log to one record.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "clvet/log_format.hpp"

namespace clvet::cli {

struct VersionedStart {
  StartRecord start;
  uint64_t format = kLogFormat;
};

/// A record of a type that this reader has no use for.
struct OtherRecord {};

enum class LineFault : uint8_t { foreign, damaged, too_deep, too_large };

struct ParsedLine {
  RecordOrigin origin;
  std::variant<OtherRecord, LineFault, VersionedStart, FindingRecord, RepeatRecord, DeviceRecord, SummaryRecord> record;
};

/// Takes any bytes. A field that is missing or of the wrong type is left at its default.
ParsedLine parse_line(std::string_view line);

}  // namespace clvet::cli
