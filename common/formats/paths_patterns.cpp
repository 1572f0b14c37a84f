#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/formats/paths.hpp"

namespace clvet {
namespace {

struct Piece {
  enum class Kind : uint8_t { literal, pid, host, variable, malformed };
  Kind kind;
  std::string_view text;  // the literal text, or the variable's name
  size_t length;          // in the pattern
};

Piece first_piece(std::string_view pattern) {
  if (!pattern.starts_with('%')) {
    const std::string_view text = pattern.substr(0, pattern.find('%'));
    return {Piece::Kind::literal, text, text.size()};
  }
  if (pattern.starts_with("%%")) return {Piece::Kind::literal, "%", 2};
  if (pattern.starts_with("%p")) return {Piece::Kind::pid, "", 2};
  if (pattern.starts_with("%h")) return {Piece::Kind::host, "", 2};
  if (!pattern.starts_with("%q")) return {Piece::Kind::literal, "%", 1};
  const size_t close = pattern.find('}');
  if (!pattern.starts_with("%q{") || close == std::string_view::npos) return {Piece::Kind::malformed, "%q", 2};
  return {Piece::Kind::variable, pattern.substr(3, close - 3), close + 1};
}

std::vector<Piece> pieces_of(std::string_view pattern) {
  std::vector<Piece> pieces;
  while (!pattern.empty()) {
    pieces.push_back(first_piece(pattern));
    pattern.remove_prefix(pieces.back().length);
  }
  return pieces;
}

std::string value_of(const Piece& piece, const RecordOrigin& origin) {
  switch (piece.kind) {
    case Piece::Kind::pid:
      return std::to_string(origin.pid);
    case Piece::Kind::host:
      return origin.host;
    case Piece::Kind::variable:
      return environment_value(std::string(piece.text).c_str());
    default:
      return std::string(piece.text);
  }
}

}  // namespace

std::string expand_log_path(std::string_view pattern, const RecordOrigin& origin) {
  std::string path;
  for (const Piece& piece : pieces_of(pattern)) path += value_of(piece, origin);
  return path;
}

std::string glob_of_log_pattern(std::string_view pattern) {
  std::string glob;
  for (const Piece& piece : pieces_of(pattern)) {
    if (piece.kind == Piece::Kind::literal) {
      glob += glob_of_text(piece.text);
      continue;
    }
    // A variable that is set here may hold folders, which a star does not cross.
    const std::string value = value_of(piece, {});
    glob += value.find('/') == std::string::npos ? "*" : glob_of_text(value);
  }
  return glob;
}

std::optional<std::string> fault_in_log_pattern(std::string_view pattern) {
  const std::vector<Piece> pieces = pieces_of(pattern);
  if (std::ranges::find(pieces, Piece::Kind::malformed, &Piece::kind) == pieces.end()) return std::nullopt;
  return fmt::format("in '{}', %q needs a variable's name in braces, as in %q{{HOME}}", pattern);
}

}  // namespace clvet
