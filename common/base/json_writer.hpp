// Writes JSON as a stream. The output is valid UTF-8 whatever the strings hold: an invalid character becomes U+FFFD.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace clvet {

class JsonWriter {
 public:
  enum class Layout : uint8_t { one_line, indented };
  /// ASCII output is harmless on a terminal too.
  enum class Charset : uint8_t { utf8, ascii };

  JsonWriter(Layout layout, Charset charset);
  ~JsonWriter();

  /// Names the next value in an object.
  JsonWriter& key(std::string_view name);

  void value(std::string_view text);
  void value(std::same_as<bool> auto flag) { write_bool(flag); }
  void value(std::signed_integral auto number) { write_signed(number); }
  template <std::unsigned_integral Number>
    requires(!std::same_as<Number, bool>)
  void value(Number number) {
    write_unsigned(number);
  }
  template <class Item>
  void value(const std::vector<Item>& items) {
    array([&] {
      for (const Item& item : items) value(item);
    });
  }

  void field(std::string_view name, const auto& content) { key(name).value(content); }

  void object(const auto& write_fields) {
    begin_object();
    write_fields();
    end_object();
  }

  void array(const auto& write_items) {
    begin_array();
    write_items();
    end_array();
  }

  /// Writes an array that has one object for each item.
  void objects(const auto& items, const auto& write_fields) {
    array([&] {
      for (const auto& item : items) object([&] { write_fields(item); });
    });
  }

  /// Returns the text with a final newline.
  std::string finish();

 private:
  struct Stream;

  void write_bool(bool flag);
  void write_signed(int64_t number);
  void write_unsigned(uint64_t number);
  void begin_object();
  void end_object();
  void begin_array();
  void end_array();

  Charset charset_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace clvet
