#include "common/base/source_match.hpp"

#include <algorithm>
#include <vector>

namespace clvet {
namespace {

// Of a very long line, this much on each side of the place must agree.
constexpr size_t kAnchorReach = 60;
// A shorter match could be a line that many kernels have.
constexpr size_t kShortestMatch = 48;
constexpr size_t kMostOccurrences = 1000;

bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r') || letter == '\0'; }
bool is_word_letter(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
}

/// Holds the characters of a file that may be kernel source, and where each stands.
struct FileView {
  void add(char letter, size_t offset) {
    if (is_blank(letter)) return;
    text += letter;
    offsets.push_back(offset);
  }

  std::string text;
  std::vector<uint32_t> offsets;
};

FileView as_it_is(std::string_view file) {
  FileView view;
  for (size_t at = 0; at < file.size(); ++at) view.add(file[at], at);
  return view;
}

/// Adds the literal that opens at `at`, and returns the position of its closing quote.
size_t add_literal(std::string_view file, size_t at, FileView& view) {
  const std::string triple(3, file[at]);
  const std::string_view quote = file.substr(at, file.substr(at).starts_with(triple) ? 3 : 1);
  for (at += quote.size(); at < file.size() && !file.substr(at).starts_with(quote); ++at) {
    if (file[at] == '\n' && quote.size() == 1) return at;
    if (file[at] != '\\' || at + 1 == file.size()) {
      view.add(file[at], at);
    } else if (std::string_view("ntr0").find(file[++at]) == std::string_view::npos) {
      view.add(file[at], at);
      if (file.substr(at).starts_with("\r\n")) ++at;
    }
  }
  return at + quote.size() - 1;
}

FileView literals_of(std::string_view file, bool is_python) {
  FileView view;
  for (size_t at = 0; at < file.size(); ++at) {
    const std::string_view rest = file.substr(at);
    if (rest.starts_with(is_python ? "#" : "//")) {
      at = std::min(file.find('\n', at), file.size());
    } else if (!is_python && rest.starts_with("/*")) {
      at = std::min(file.find("*/", at + 2), file.size()) + 1;
    } else if (!is_python && (rest.starts_with("'\"'") || rest.starts_with("\\\""))) {
      ++at;
    } else if (rest.front() == '"' || (is_python && rest.front() == '\'')) {
      at = add_literal(file, at, view);
    }
  }
  return view;
}

}  // namespace

SourcePlace::SourcePlace(std::string_view source, uint32_t line, uint32_t column) {
  size_t start = 0;
  for (uint32_t passed = 1; passed < line && start < source.size(); ++passed) {
    start = std::min(source.find('\n', start), source.size() - 1) + 1;
  }
  const size_t end = std::min(source.find('\n', start), source.size());
  const size_t place = std::min<size_t>(start + std::max(column, 1U) - 1, end);
  const FileView view = as_it_is(source);
  const auto position_of = [&](size_t offset) -> size_t {
    return std::ranges::lower_bound(view.offsets, offset) - view.offsets.begin();
  };
  text_ = view.text;
  anchor_begin_ = position_of(std::max(start, place - std::min(place, kAnchorReach)));
  anchor_end_ = position_of(std::min(end, place + kAnchorReach));
  // A compiler may point just behind the end of a line, as for a missing semicolon.
  place_ = std::min(position_of(place), std::max(anchor_end_, anchor_begin_ + 1) - 1);

  std::string word;
  for (size_t at = anchor_begin_; at < anchor_end_; ++at) {
    if (!is_word_letter(text_[at]) || (at > 0 && view.offsets[at] != view.offsets[at - 1] + 1)) word.clear();
    if (is_word_letter(text_[at])) word += text_[at];
    if (word.size() > longest_word_.size()) longest_word_ = word;
  }
}

std::optional<SourceMatch> SourcePlace::find_in(std::string_view file, bool is_python) const {
  if (anchor_begin_ == anchor_end_ || file.find(longest_word_) == std::string_view::npos) return std::nullopt;
  const std::string_view anchor = std::string_view(text_).substr(anchor_begin_, anchor_end_ - anchor_begin_);
  size_t best_length = 0;
  size_t best_offset = 0;
  bool is_tied = false;
  for (const FileView& view : {as_it_is(file), literals_of(file, is_python)}) {
    const std::string& text = view.text;
    size_t at = text.find(anchor);
    for (size_t count = 0; at != std::string::npos && count < kMostOccurrences;
         at = text.find(anchor, at + 1), ++count) {
      const auto after = std::mismatch(text.begin() + at, text.end(), text_.begin() + anchor_begin_, text_.end()).first;
      const auto before =
          std::mismatch(text.rend() - at, text.rend(), text_.rend() - anchor_begin_, text_.rend()).first;
      const size_t length = after - before.base();
      if (length < std::min({kShortestMatch, text_.size(), text.size()}) || length < best_length) continue;
      const size_t offset = view.offsets[at + place_ - anchor_begin_];
      is_tied = length == best_length && (is_tied || offset != best_offset);
      best_length = length;
      best_offset = offset;
    }
  }
  if (best_length == 0 || is_tied) return std::nullopt;
  const std::string_view head = file.substr(0, best_offset);
  const size_t line_start = head.rfind('\n') + 1;
  return SourceMatch{static_cast<uint32_t>(std::ranges::count(head, '\n') + 1),
                     static_cast<uint32_t>(head.size() - line_start + 1), best_length};
}

}  // namespace clvet
