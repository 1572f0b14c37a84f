#include "cli/log/line_reader.hpp"

namespace clvet::cli {

std::optional<Line> LineReader::next() {
  Line line{.number = ++number_};
  size_t end = buffer_.find('\n', start_);
  while (end == std::string::npos) {
    buffer_.erase(0, start_);
    start_ = 0;
    if (buffer_.size() > kLongestLine) {
      line.too_long = true;
      buffer_.clear();
    }
    const size_t searched = buffer_.size();
    line.complete = read_more();
    end = line.complete ? buffer_.find('\n', searched) : searched;
  }
  if (!line.complete && end == 0 && !line.too_long) return std::nullopt;
  line.too_long = line.too_long || end - start_ > kLongestLine;
  if (!line.too_long) line.text = std::string_view(buffer_).substr(start_, end - start_);
  start_ = line.complete ? end + 1 : end;
  return line;
}

bool LineReader::read_more() {
  constexpr size_t kBlock = 64 << 10;
  const size_t size = buffer_.size();
  buffer_.resize(size + kBlock);
  buffer_.resize(size + fread(&buffer_[size], 1, kBlock, file_));
  return buffer_.size() > size;
}

}  // namespace clvet::cli
