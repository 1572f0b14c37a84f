// Turns one line of a log into one record.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "common/base/json_line.hpp"
#include "common/formats/log_format.hpp"
#include "common/formats/recorder.hpp"

namespace clvet {

/// Stands for a record of a type that this reader has no use for.
struct OtherRecord {};

enum class LineFault : uint8_t { foreign, damaged, too_deep, too_large };

/// Names a field whose value is of no use, such as a count of "many".
struct UnreadField {
  std::string name;
  std::string spelling;  // empty for a list or an object
  std::string_view expected;
};

struct ParsedLine {
  using Record = std::variant<OtherRecord, LineFault, StartRecord, FindingRecord, RepeatRecord, DeviceRecord,
                              SummaryRecord, ExitRecord, RecordedCall>;

  RecordOrigin origin;
  Record record;
  std::optional<UnreadField> unread;  // the first of the line
};

class LineParser {
 public:
  /// Takes any bytes. A field that is missing or unreadable is left at its default.
  ParsedLine parse(std::string_view line);

 private:
  JsonLine json_;
};

}  // namespace clvet
