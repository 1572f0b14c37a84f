#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace clvet::cli {

inline constexpr size_t kLongestLine = 16 << 20;

struct Line {
  std::string_view text;  // without the newline; valid until the next line is read
  uint64_t number = 0;    // from 1
  bool too_long = false;  // then `text` is empty
  bool complete = true;   // false when the file ends without a newline
};

/// Reads lines of any length in bounded memory.
class LineReader {
 public:
  explicit LineReader(FILE* file) : file_(file) {}

  std::optional<Line> next();

 private:
  bool read_more();

  FILE* file_;
  std::string buffer_;
  size_t start_ = 0;  // of the next line in the buffer
  uint64_t number_ = 0;
};

}  // namespace clvet::cli
