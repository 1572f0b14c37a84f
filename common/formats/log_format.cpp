#include "common/formats/log_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <span>

#include "common/base/json_writer.hpp"
#include "common/base/text.hpp"
#include "common/formats/log_schema.hpp"
#include "common/formats/recorder_format.hpp"

namespace clvet {
namespace {

constexpr size_t kLongestText = 256 << 10;

class FieldWriter {
 public:
  explicit FieldWriter(JsonWriter& json, std::span<const std::string_view> left_out = {})
      : json_(json), left_out_(left_out) {}

  void operator()(std::string_view name, const auto& value, log_schema::Rule rule = {}) {
    if (rule.omit_if_empty && is_empty(value)) return;
    if (std::ranges::find(left_out_, name) != left_out_.end()) return;
    json_.key(name);
    write(value, rule);
  }

  void derived(std::string_view name, const auto& value) { (*this)(name, value); }

 private:
  using Rule = log_schema::Rule;

  template <class Value>
  static bool is_empty(const Value& value) {
    if constexpr (requires { value.empty(); }) {
      return value.empty();
    } else if constexpr (requires { !value; }) {
      return !value;
    } else {
      return false;
    }
  }

  void write(const std::string& text, Rule rule) {
    if (rule.clip_text && text.size() > kLongestText) {
      json_.value(clipped(text, kLongestText));
    } else {
      json_.value(text);
    }
  }

  template <class Value>
  void write(const Value& value, Rule /*rule*/) {
    if constexpr (std::is_integral_v<Value>) {
      json_.value(value);
    } else if constexpr (std::is_enum_v<Value>) {
      json_.value(name_of(value));
    } else {
      FieldWriter nested(json_);
      json_.object([&] { log_schema::list_fields(value, nested); });
    }
  }

  template <class Value>
  void write(const std::optional<Value>& value, Rule rule) {
    write(value.value(), rule);
  }

  template <class Item>
  void write(const std::vector<Item>& items, Rule rule) {
    json_.array([&] {
      for (const Item& item : items) write(item, rule);
    });
  }

  void write(const std::map<std::string, LaunchCounts>& kernels, Rule /*rule*/) {
    FieldWriter nested(json_);
    json_.object([&] {
      for (const auto& [name, launches] : kernels) nested(name, launches);
    });
  }

  void write(const std::vector<RecordedArgument>& arguments, Rule /*rule*/) {
    json_.object([&] {
      for (const RecordedArgument& argument : arguments) json_.field(argument.name, argument.value);
    });
  }

  JsonWriter& json_;
  std::span<const std::string_view> left_out_;
};

template <class Record>
std::string line_of(const RecordOrigin& origin, const Record& record,
                    JsonWriter::Charset charset = JsonWriter::Charset::utf8) {
  JsonWriter json(JsonWriter::Layout::one_line, charset);
  FieldWriter field(json);
  json.object([&] {
    json.field("type", log_schema::kType<Record>);
    log_schema::list_fields(origin, field);
    log_schema::list_fields(record, field);
  });
  return json.finish();
}

}  // namespace

std::string current_time() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  tm utc{};
  gmtime_r(&now.tv_sec, &utc);
  std::array<char, 32> seconds{};
  strftime(seconds.data(), seconds.size(), "%Y-%m-%dT%H:%M:%S", &utc);
  return fmt::format("{}.{:03}Z", seconds.data(), now.tv_nsec / 1'000'000);
}

std::string to_log_line(const RecordOrigin& origin, const StartRecord& start) { return line_of(origin, start); }

std::string to_log_line(const RecordOrigin& origin, const FindingRecord& finding) { return line_of(origin, finding); }

std::string to_log_line(const RecordOrigin& origin, const RepeatRecord& repeat) { return line_of(origin, repeat); }

std::string to_log_line(const RecordOrigin& origin, const DeviceRecord& device) { return line_of(origin, device); }

std::string to_log_line(const RecordOrigin& origin, const ProgressRecord& progress) {
  return line_of(origin, progress);
}

std::string to_log_line(const RecordOrigin& origin, const SummaryRecord& summary) { return line_of(origin, summary); }

std::string to_log_line(const RecordOrigin& origin, const ExitRecord& exit) {
  return line_of(origin, exit, JsonWriter::Charset::ascii);
}

std::string recorder::to_log_line(const RecordOrigin& origin, const RecordedCall& call) {
  return line_of(origin, call);
}

template <class Record>
void write_log_fields(JsonWriter& json, const Record& record, std::span<const std::string_view> left_out) {
  FieldWriter field(json, left_out);
  log_schema::list_fields(record, field);
}

template void write_log_fields(JsonWriter&, const StartRecord&, std::span<const std::string_view>);
template void write_log_fields(JsonWriter&, const FindingRecord&, std::span<const std::string_view>);
template void write_log_fields(JsonWriter&, const DeviceRecord&, std::span<const std::string_view>);
template void write_log_fields(JsonWriter&, const SummaryRecord&, std::span<const std::string_view>);

}  // namespace clvet
