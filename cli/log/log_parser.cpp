#include "cli/log/log_parser.hpp"

#include "common/base/text.hpp"
#include "common/formats/log_schema.hpp"

namespace clvet {
namespace {

/// Fills a record that was just constructed, and notes the first field whose value it cannot use.
class FieldParser {
 public:
  FieldParser(const JsonValue& object, std::optional<UnreadField>& unread) : object_(object), unread_(unread) {}

  void operator()(std::string_view name, auto& value, log_schema::Rule /*rule*/ = {}) {
    const JsonValue& json = object_[name];
    if (json.kind != JsonValue::Kind::null) read(json, value);
  }
  void derived(std::string_view /*name*/, const auto& /*value*/) {}

 private:
  [[gnu::noinline]] void note_unread(const JsonValue& json, std::string_view expected) {
    constexpr size_t kLongestQuote = 60;
    if (unread_) return;
    const std::string_view name = json.name.empty() ? object_.name : json.name;
    unread_ = {clipped(name, kLongestQuote), clipped(json.spelling, kLongestQuote), expected};
  }

  template <class Value>
  void store(const JsonValue& json, const std::optional<Value>& parsed, Value& value, std::string_view expected) {
    if (parsed) {
      value = *parsed;
    } else {
      note_unread(json, expected);
    }
  }

  template <class Value>
  void read(const JsonValue& json, Value& value) {
    if constexpr (std::is_integral_v<Value>) {
      store(json, json.number<Value>(), value, "a whole number in range");
    } else if (json.kind == JsonValue::Kind::object) {
      FieldParser nested(json, unread_);
      log_schema::list_fields(value, nested);
    } else {
      note_unread(json, "an object");
    }
  }

  void read(const JsonValue& json, std::string& text) {
    if (json.kind == JsonValue::Kind::array || json.kind == JsonValue::Kind::object) note_unread(json, "text");
    text.append(json.spelling);
  }
  void read(const JsonValue& json, bool& flag) {
    flag = json.spelling == "true";
    if (!flag && json.spelling != "false") note_unread(json, "true or false");
  }
  void read(const JsonValue& json, Mode& mode) { store(json, parse_mode(json.spelling), mode, "a mode"); }
  void read(const JsonValue& json, Severity& severity) {
    store(json, parse_severity(json.spelling), severity, "a severity");
  }
  static void read(const JsonValue& json, RecordedArgument& argument) {
    argument = {std::string(json.name), std::string(json.spelling)};
  }

  void read(const JsonValue& json, std::optional<int>& value) {
    value = json.number<int>();
    if (!value) note_unread(json, "a whole number in range");
  }

  template <class Value>
  void read(const JsonValue& json, std::optional<Value>& value) {
    if (json.kind == JsonValue::Kind::object) {
      read(json, value.emplace());
    } else {
      note_unread(json, "an object");
    }
  }

  template <class Item>
  void read(const JsonValue& json, std::vector<Item>& items) {
    if (json.kind != JsonValue::Kind::array && json.kind != JsonValue::Kind::object) note_unread(json, "a list");
    for (const JsonValue& item : json) read(item, items.emplace_back());
  }

  void read(const JsonValue& json, std::map<std::string, LaunchCounts>& kernels) {
    for (const JsonValue& kernel : json) read(kernel, kernels[std::string(kernel.name)]);
  }

  const JsonValue& object_;
  std::optional<UnreadField>& unread_;
};

/// Reads the first of these records whose type matches.
template <class Record, class... Others>
void read_record(std::string_view type, FieldParser& parser, ParsedLine::Record& record) {
  if (type == log_schema::kType<Record>) {
    log_schema::list_fields(record.emplace<Record>(), parser);
  } else if constexpr (sizeof...(Others) > 0) {
    read_record<Others...>(type, parser, record);
  }
}

/// This runs for every line of a log, and the compiler would not inline enough of it in a unit as large as this one.
[[gnu::flatten]] ParsedLine parse_record(const JsonValue& json) {
  ParsedLine line;
  const std::string_view type = json["type"].spelling;
  if (type.empty() || json["run"].kind == JsonValue::Kind::null) {
    line.record = LineFault::foreign;
  } else if (type == log_schema::kType<FindingRecord> && json["id"].spelling.empty()) {
    line.record = LineFault::damaged;
  } else {
    FieldParser parser(json, line.unread);
    log_schema::list_fields(line.origin, parser);
    read_record<FindingRecord, RepeatRecord, RecordedCall, StartRecord, SummaryRecord, ExitRecord, DeviceRecord>(
        type, parser, line.record);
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
