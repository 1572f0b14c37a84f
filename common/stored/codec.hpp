// Turns records into bytes and back. A record lists its fields in a static `fields`, and docs/stored-formats.md gives
// the encoding. A field may be added only at the end of a record that is not part of another.
#pragma once

#include <bit>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace clvet::stored {

/// A file cannot be used. The message continues "cannot read FILE: ".
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* fault) {
  if (!holds) throw Unreadable(std::string("it is damaged: ") + fault);
}

inline constexpr size_t kLongestList = 16384;
/// This bounds the records of a file and the entries of their lists together, and so the memory that reading takes.
inline constexpr uint64_t kMostItems = 12'000'000;

class Encoder {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  /// Appends the record with its kind and its length.
  template <class Record>
  void add_record(const Record& record) {
    Encoder body;
    body(record);
    (*this)(Record::kKind, body.bytes);
    item_count += 1 + body.item_count;
  }

  std::string bytes;
  uint64_t item_count = 0;

 private:
  void put_number(uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<char>(number | 0x80));
    bytes.push_back(static_cast<char>(number));
  }

  void put(const std::string& text) {
    put_number(text.size());
    bytes += text;
  }

  template <class Item>
  void put(const std::vector<Item>& items) {
    put_number(items.size());
    item_count += items.size();
    for (const Item& item : items) put(item);
  }

  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_class_v<Value>) {
      Value::fields(value, *this);
    } else if constexpr (std::is_floating_point_v<Value>) {
      put_number(std::bit_cast<uint64_t>(value));
    } else {
      put_number(static_cast<uint64_t>(value));
    }
  }
};

/// Throws Unreadable at the first fault. An enumeration needs an enumerator `last`.
class Decoder {
 public:
  /// `item_count` is that of the whole file so far.
  Decoder(std::string_view bytes, uint64_t& item_count) : rest_(bytes), item_count_(item_count) {}

  template <class... Values>
  void operator()(Values&... values) {
    (take(values), ...);
  }

  template <class Value>
  Value read() {
    Value value{};
    take(value);
    return value;
  }

  void count_items(uint64_t count) {
    item_count_ += count;
    if (item_count_ > kMostItems) throw Unreadable("it is too large: it has more than 12 million records and entries");
  }

  bool is_at_end() const { return rest_.empty(); }

 private:
  uint64_t take_number() {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(!rest_.empty() && shift < 64, "a number does not end");
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      number |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return number;
    }
  }

  void take(std::string_view& text) {
    const uint64_t size = take_number();
    require(size <= rest_.size(), "a text is longer than its record");
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }

  void take(std::string& text) { text = read<std::string_view>(); }

  template <class Item>
  void take(std::vector<Item>& items) {
    const uint64_t count = take_number();
    require(count <= kLongestList && count <= rest_.size(), "a list is too long");
    count_items(count);
    for (uint64_t index = 0; index < count; ++index) take(items.emplace_back());
  }

  template <class Value>
  void take(Value& value) {
    if constexpr (std::is_class_v<Value>) {
      Value::fields(value, *this);
    } else if constexpr (std::is_floating_point_v<Value>) {
      value = std::bit_cast<double>(take_number());
    } else if constexpr (std::is_enum_v<Value>) {
      const uint64_t number = take_number();
      require(number <= static_cast<uint64_t>(Value::last), "a kind is unknown");
      value = static_cast<Value>(number);
    } else {
      value = static_cast<Value>(take_number());
    }
  }

  std::string_view rest_;
  uint64_t& item_count_;
};

}  // namespace clvet::stored
