// Finds a place of a kernel's source in the file that it came from. White space does not count, so the match survives
// other line ends, indentation that was removed, and a macro that turned the source into a string.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace clvet {

struct SourceMatch {
  uint32_t line = 0;
  uint32_t column = 0;
  size_t length = 0;  // This many characters around the place agree.
};

class SourcePlace {
 public:
  /// The line and the column count from 1.
  SourcePlace(std::string_view source, uint32_t line, uint32_t column);

  /// The file may hold the source as it is, or in string literals of C or Python. Returns nothing unless the place's
  /// own line and enough around it agree, and no other place in the file agrees as well.
  std::optional<SourceMatch> find_in(std::string_view file, bool is_python) const;

  /// Says whether no match can be better.
  bool is_whole(const SourceMatch& match) const { return match.length == text_.size(); }

 private:
  std::string text_;  // without white space, like the positions
  size_t place_ = 0;
  size_t anchor_begin_ = 0;
  size_t anchor_end_ = 0;
  std::string longest_word_;  // of the anchor
};

}  // namespace clvet
