#include "common/formats/toml_input.hpp"

#include "common/base/text.hpp"

namespace clvet {
namespace {

constexpr char32_t kUnassignedPlane = 0xd0000;

bool breaks_toml_parser(char32_t code) {
  constexpr char32_t kIdeographicSpace = 0x3000;
  if (code == kIdeographicSpace) return false;
  return (code >= 0xa1 && code <= 0x499) || (code >= 0x2c5e && code <= 0x3057) || (code >= 0xfb26 && code <= 0xfefe);
}

/// The code must be above ASCII.
std::string utf8_of(char32_t code) {
  const int bytes = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  std::string text(bytes, '\0');
  for (int index = bytes - 1; index > 0; --index) {
    text[index] = static_cast<char>(0x80 | (code & 0x3f));
    code >>= 6;
  }
  text[0] = static_cast<char>((0xff00U >> bytes) | code);
  return text;
}

std::string move_between_planes(std::string_view text, char32_t from, char32_t to) {
  std::string result;
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.code && breaks_toml_parser(*character.code - from)) {
      result += utf8_of(*character.code - from + to);
    } else {
      result += text.substr(0, character.bytes);
    }
    text.remove_prefix(character.bytes);
  }
  return result;
}

}  // namespace

std::string to_toml_input(std::string_view text) { return move_between_planes(text, 0, kUnassignedPlane); }
std::string from_toml_input(std::string_view text) { return move_between_planes(text, kUnassignedPlane, 0); }

}  // namespace clvet
