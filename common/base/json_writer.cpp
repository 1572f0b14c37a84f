#include "common/base/json_writer.hpp"

#include <fmt/format.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/writer.h>

#include <cstdlib>
#include <new>
#include <variant>

#include "common/base/text.hpp"

namespace clvet {
namespace json_output {

/// RapidJSON's own allocator returns null when memory runs out, which would crash the application.
struct ThrowingAllocator {
  static void* Realloc(void* block, size_t /*old_size*/, size_t size) {
    void* resized = std::realloc(block, size);
    if (resized == nullptr) throw std::bad_alloc();
    return resized;
  }
  static void Free(void* block) { std::free(block); }
};

struct TextOutput {
  using Ch = char;

  void Put(char byte) { text += byte; }
  void Flush() {}

  std::string text;
};

using LineWriter = rapidjson::Writer<TextOutput, rapidjson::UTF8<>, rapidjson::UTF8<>, ThrowingAllocator>;
using IndentingWriter = rapidjson::PrettyWriter<TextOutput, rapidjson::UTF8<>, rapidjson::UTF8<>, ThrowingAllocator>;

}  // namespace json_output

namespace {

std::string json_escape(char32_t code) {
  constexpr std::string_view kCharacters = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  const size_t known = code < 0x80 ? kCharacters.find(static_cast<char>(code)) : std::string_view::npos;
  if (known != std::string_view::npos) return {'\\', kLetters[known]};
  const auto number = static_cast<uint32_t>(code);
  if (number <= 0xffff) return fmt::format("\\u{:04x}", number);
  const uint32_t high_surrogate = 0xd7c0 + (number >> 10);
  const uint32_t low_surrogate = 0xdc00 + (number & 0x3ff);
  return fmt::format("\\u{:04x}\\u{:04x}", high_surrogate, low_surrogate);
}

/// RapidJSON cannot replace invalid UTF-8, and it spells escapes differently from the logs that users have stored.
std::string json_string(std::string_view text, JsonWriter::Charset charset) {
  constexpr char32_t kReplacement = 0xfffd;
  std::string quoted = "\"";
  quoted.reserve(text.size() + 2);
  while (!text.empty()) {
    const Character character = first_character(text);
    const char32_t code = character.code.value_or(kReplacement);
    if (code < ' ' || code == '"' || code == '\\' || (code > '~' && charset == JsonWriter::Charset::ascii)) {
      quoted += json_escape(code);
    } else if (character.bytes == 1 && character.code) {
      quoted += text.front();
    } else {
      quoted += character.code ? text.substr(0, character.bytes) : "\ufffd";
    }
    text.remove_prefix(character.bytes);
  }
  quoted += '"';
  return quoted;
}

}  // namespace

struct JsonWriter::Stream {
  void write(const auto& action) { std::visit(action, writer); }

  json_output::TextOutput output;
  std::variant<json_output::LineWriter, json_output::IndentingWriter> writer{
      std::in_place_type<json_output::LineWriter>, output};
};

JsonWriter::JsonWriter(Layout layout, Charset charset) : charset_(charset), stream_(std::make_unique<Stream>()) {
  if (layout == Layout::indented)
    stream_->writer.emplace<json_output::IndentingWriter>(stream_->output).SetIndent(' ', 2);
}

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  return *this;
}

void JsonWriter::value(std::string_view text) {
  const std::string quoted = json_string(text, charset_);
  stream_->write([&](auto& writer) { writer.RawValue(quoted.data(), quoted.size(), rapidjson::kStringType); });
}

void JsonWriter::write_bool(bool flag) {
  stream_->write([&](auto& writer) { writer.Bool(flag); });
}

void JsonWriter::write_signed(int64_t number) {
  stream_->write([&](auto& writer) { writer.Int64(number); });
}

void JsonWriter::write_unsigned(uint64_t number) {
  stream_->write([&](auto& writer) { writer.Uint64(number); });
}

void JsonWriter::begin_object() {
  stream_->write([](auto& writer) { writer.StartObject(); });
}

void JsonWriter::end_object() {
  stream_->write([](auto& writer) { writer.EndObject(); });
}

void JsonWriter::begin_array() {
  stream_->write([](auto& writer) { writer.StartArray(); });
}

void JsonWriter::end_array() {
  stream_->write([](auto& writer) { writer.EndArray(); });
}

std::string JsonWriter::finish() { return std::move(stream_->output.text) + '\n'; }

}  // namespace clvet
