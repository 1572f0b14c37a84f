// These functions make text fit for a person to read, whatever bytes it was made from.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clvet {

struct Character {
  std::optional<char32_t> code;  // unset when the bytes are not valid UTF-8
  size_t bytes = 0;
};

/// Decodes the start of a text that is not empty. An invalid character takes all bytes that could start a valid one.
Character first_character(std::string_view text);

/// Returns valid UTF-8 on one line that cannot steer a terminal. Any other byte is spelled `\x1b`, and a tab is a
/// space.
std::string printable(std::string_view text);

/// Returns at most about `limit` bytes of the text, cut between characters, with a note of how much is missing.
std::string clipped(std::string_view text, size_t limit);

/// Returns "1 launch" or "2 launches". The plural defaults to the singular and an s.
std::string counted(uint64_t count, std::string_view singular, std::string_view plural = {});

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string_view base_name(std::string_view path);
std::vector<std::string_view> split(std::string_view text, char separator);

/// Returns "; did you mean 'x'?" when a candidate is near the word, and otherwise nothing.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates);

/// Matches as a shell does, with `*`, `?` and `[...]`.
bool matches_glob(const std::string& glob, const std::string& text);
/// Returns the glob that matches just this text.
std::string glob_of_text(std::string_view text);

enum class Tint : uint8_t { bold, red, yellow, blue, green, faint };
std::string tinted(std::string_view text, Tint tint, bool color);

}  // namespace clvet
