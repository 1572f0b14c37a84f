#include "common/formats/log_parser.hpp"

#include "common/formats/log_schema.hpp"

namespace clvet {
namespace {

/// Fills a record that was just constructed.
class FieldParser {
 public:
  explicit FieldParser(const JsonValue& object) : object_(object) {}

  void operator()(std::string_view name, auto& value, log_schema::Rule /*rule*/ = {}) { read(object_[name], value); }
  void derived(std::string_view /*name*/, const auto& /*value*/) {}

  template <class Value>
  static void read(const JsonValue& json, Value& value) {
    if constexpr (std::is_integral_v<Value>) {
      value = json.number<Value>();
    } else {
      FieldParser nested(json);
      log_schema::list_fields(value, nested);
    }
  }

 private:
  static void read(const JsonValue& json, std::string& text) {
    if (json.kind == JsonValue::Kind::string) text.append(json.spelling);
  }
  static void read(const JsonValue& json, bool& flag) { flag = json.spelling == "true"; }
  static void read(const JsonValue& json, Mode& mode) { mode = parse_mode(json.spelling).value_or(mode); }
  static void read(const JsonValue& json, Severity& severity) {
    severity = parse_severity(json.spelling).value_or(severity);
  }
  static void read(const JsonValue& json, RecordedArgument& argument) {
    argument = {std::string(json.name), json.text()};
  }

  template <class Value>
  static void read(const JsonValue& json, std::optional<Value>& value) {
    const auto expected = std::is_integral_v<Value> ? JsonValue::Kind::number : JsonValue::Kind::object;
    if (json.kind == expected) read(json, value.emplace());
  }

  template <class Item>
  static void read(const JsonValue& json, std::vector<Item>& items) {
    for (const JsonValue& item : json) read(item, items.emplace_back());
  }

  static void read(const JsonValue& json, std::map<std::string, LaunchCounts>& kernels) {
    for (const JsonValue& kernel : json) read(kernel, kernels[std::string(kernel.name)]);
  }

  const JsonValue& object_;
};

/// Reads the first of these records whose type matches.
template <class Record, class... Others>
void read_record(std::string_view type, const JsonValue& json, ParsedLine::Record& record) {
  if (type == log_schema::kType<Record>) {
    FieldParser::read(json, record.emplace<Record>());
  } else if constexpr (sizeof...(Others) > 0) {
    read_record<Others...>(type, json, record);
  }
}

/// This runs for every line of a log, and the compiler would not inline enough of it in a unit as large as this one.
[[gnu::flatten]] ParsedLine parse_record(const JsonValue& json) {
  ParsedLine line;
  const std::string_view type = json["type"].spelling;
  if (type.empty() || json["run"].kind != JsonValue::Kind::string) {
    line.record = LineFault::foreign;
  } else if (type == log_schema::kType<FindingRecord> && json["id"].spelling.empty()) {
    line.record = LineFault::damaged;
  } else {
    FieldParser::read(json, line.origin);
    read_record<FindingRecord, RepeatRecord, RecordedCall, StartRecord, SummaryRecord, ExitRecord, DeviceRecord>(
        type, json, line.record);
  }
  return line;
}

}  // namespace

ParsedLine LineParser::parse(std::string_view line) {
  switch (json_.parse(line)) {
    case JsonLine::Outcome::parsed:
      return parse_record(json_.root());
    case JsonLine::Outcome::too_deep:
      return {.record = LineFault::too_deep};
    case JsonLine::Outcome::too_many_values:
      return {.record = LineFault::too_large};
    default:
      return {.record = line.starts_with('{') ? LineFault::damaged : LineFault::foreign};
  }
}

}  // namespace clvet
