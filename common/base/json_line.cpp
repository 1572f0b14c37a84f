#include "common/base/json_line.hpp"

// We use only the streaming interface, because document.h of RapidJSON 1.1 does not compile with newer compilers.
#include <rapidjson/reader.h>

#include <array>
#include <cmath>
#include <utility>

namespace clvet {
namespace {

constexpr size_t kDeepestNesting = 64;
constexpr size_t kMaxValues = 200'000;

/// RapidJSON calls these by name, and stops when one returns false.
class ValueCollector : public rapidjson::BaseReaderHandler<> {
 public:
  explicit ValueCollector(std::vector<JsonValue>& values) : values_(values) {}

  bool Null() { return add(JsonValue::Kind::null, ""); }
  bool Bool(bool value) { return add(JsonValue::Kind::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, size_t size, bool /*copy*/) { return add(JsonValue::Kind::number, {text, size}); }
  bool String(const char* text, size_t size, bool /*copy*/) { return add(JsonValue::Kind::string, {text, size}); }
  bool StartObject() { return open(JsonValue::Kind::object); }
  bool EndObject(size_t /*members*/) { return close(); }
  bool StartArray() { return open(JsonValue::Kind::array); }
  bool EndArray(size_t /*items*/) { return close(); }
  bool Key(const char* text, size_t size, bool /*copy*/) {
    name_ = {text, size};
    return true;
  }

  JsonLine::Outcome failure() const {
    if (depth_ > kDeepestNesting) return JsonLine::Outcome::too_deep;
    return values_.size() > kMaxValues ? JsonLine::Outcome::too_many_values : JsonLine::Outcome::invalid;
  }

 private:
  bool add(JsonValue::Kind kind, std::string_view spelling) {
    values_.push_back({kind, 0, std::exchange(name_, {}), spelling});
    return values_.size() <= kMaxValues;
  }

  bool open(JsonValue::Kind kind) {
    if (++depth_ > kDeepestNesting) return false;
    open_[depth_ - 1] = values_.size();
    return add(kind, "");
  }

  bool close() {
    const size_t index = open_[--depth_];
    values_[index].descendants = values_.size() - index - 1;
    return true;
  }

  std::vector<JsonValue>& values_;
  std::array<size_t, kDeepestNesting> open_;
  size_t depth_ = 0;
  std::string_view name_;
};

}  // namespace

std::optional<int64_t> JsonValue::whole_value_of_real() const {
  constexpr double kTooLarge = 0x1p63;
  double value = 0;
  if (kind != Kind::number || std::from_chars(spelling.begin(), spelling.end(), value).ec != std::errc())
    return std::nullopt;
  if (std::abs(value) >= kTooLarge || value != std::trunc(value)) return std::nullopt;
  return static_cast<int64_t>(value);
}

JsonLine::Outcome JsonLine::parse(std::string_view line) {
  text_ = line;
  values_.clear();
  ValueCollector collector(values_);
  rapidjson::InsituStringStream stream(text_.data());
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  if (rapidjson::Reader().Parse<kFlags>(stream, collector).IsError()) return collector.failure();
  // The reader takes a zero byte for the end.
  return stream.Tell() == line.size() ? Outcome::parsed : Outcome::invalid;
}

}  // namespace clvet
