// Parses one line of JSON without an allocation for each value, because a log can have a gigabyte of them.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/base/text.hpp"

namespace clvet {

/// Values lie in one array, each followed by all that it holds.
struct JsonValue {
  enum class Kind : uint8_t { null, boolean, number, string, array, object };

  struct Iterator {
    const JsonValue* at;

    const JsonValue& operator*() const { return *at; }
    void operator++() { at += at->descendants + 1; }
    bool operator==(const Iterator&) const = default;
  };

  Kind kind = Kind::null;
  uint32_t descendants = 0;
  std::string_view name;      // within an object
  std::string_view spelling;  // of a string, a number or a boolean

  /// These walk the items of an array, or the members of an object.
  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + 1 + descendants}; }

  /// Returns a null value when there is no such member.
  const JsonValue& operator[](std::string_view member) const;

  /// Returns nothing unless this is a whole number that fits. Tools that rewrite a log may spell 12 as "12" or 12.0.
  template <class Number>
  std::optional<Number> number() const {
    const std::string_view digits = kind == Kind::string ? trimmed(spelling) : spelling;
    Number value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error == std::errc() && end == digits.end()) return value;
    const std::optional<int64_t> whole = whole_value_of_real();
    return whole && std::in_range<Number>(*whole) ? std::optional(static_cast<Number>(*whole)) : std::nullopt;
  }

  /// Reads 12.0 or 1.2e1, but not from a string, where a point may also separate thousands.
  std::optional<int64_t> whole_value_of_real() const;
};

// This is inline so that the names of a log's fields are compared as constants.
inline const JsonValue& JsonValue::operator[](std::string_view member) const {
  static constexpr JsonValue kNull;
  for (const JsonValue& value : *this) {
    if (value.name == member) return value;
  }
  return kNull;
}

class JsonLine {
 public:
  enum class Outcome : uint8_t { parsed, invalid, too_deep, too_many_values };

  /// Replaces the last line, and all values from it.
  Outcome parse(std::string_view line);
  const JsonValue& root() const { return values_.front(); }

 private:
  std::string text_;
  std::vector<JsonValue> values_;
};

}  // namespace clvet
