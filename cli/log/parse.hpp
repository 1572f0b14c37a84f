// From one line of a log to one record.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "cli/log/json_line.hpp"
#include "cli/log/log.hpp"
#include "common/formats/log_format.hpp"
#include "common/formats/recorder.hpp"

namespace clvet::cli {

struct VersionedStart {
  StartRecord start;
  uint64_t format = kLogFormat;
};

/// A record of a type that this reader has no use for.
struct OtherRecord {};

enum class LineFault : uint8_t { foreign, damaged, too_deep, too_large };

struct ParsedLine {
  using Record = std::variant<OtherRecord, LineFault, VersionedStart, FindingRecord, RepeatRecord, DeviceRecord,
                              SummaryRecord, ExitRecord, RecordedCall>;

  RecordOrigin origin;
  Record record;
};

class LineParser {
 public:
  /// Takes any bytes. A field that is missing or of the wrong type is left at its default.
  ParsedLine parse(std::string_view line);

 private:
  JsonLine json_;
};

}  // namespace clvet::cli
