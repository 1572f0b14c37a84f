#include "cli/html/source_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/formats/markup.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"bool",   "break",  "case",     "char",    "const",     "constant", "continue", "default", "do",
     "double", "else",   "float",    "for",     "global",    "half",     "if",       "inline",  "int",
     "kernel", "local",  "long",     "private", "read_only", "restrict", "return",   "short",   "size_t",
     "sizeof", "static", "struct",   "switch",  "typedef",   "uchar",    "uint",     "ulong",   "unsigned",
     "ushort", "void",   "volatile", "while",   "write_only"});

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_in_word(char byte) { return byte == '_' || (byte & 0x80) != 0 || isalnum(byte) != 0; }

/// A word also matches in its vector and underscored forms, such as float4 and __global.
bool is_keyword(std::string_view word) {
  if (word.starts_with("__")) word.remove_prefix(2);
  while (!word.empty() && is_digit(word.back())) word.remove_suffix(1);
  return std::ranges::find(kKeywords, word) != kKeywords.end();
}

struct Token {
  size_t length;
  std::string_view style;
};

Token first_token(std::string_view text) {
  if (text.starts_with("//")) return {text.size(), "comment"};
  if (text.starts_with("/*")) return {std::min(text.find("*/", 2), text.size() - 2) + 2, "comment"};
  const size_t length = std::ranges::find_if_not(text, is_in_word) - text.begin();
  if (length == 0) return {1, ""};
  if (is_digit(text.front())) return {length, "number"};
  if (is_keyword(text.substr(0, length))) return {length, "keyword"};
  return {length, text.substr(length).starts_with('(') ? "function" : ""};
}

std::string highlighted(std::string_view text) {
  std::string html;
  while (!text.empty()) {
    const Token token = first_token(text);
    const std::string word = escaped(text.substr(0, token.length));
    html += token.style.empty() ? word : fmt::format(R"(<span class="{}">{}</span>)", token.style, word);
    text.remove_prefix(token.length);
  }
  return html;
}

}  // namespace

std::string source_view(const KernelLine& at) {
  if (at.line == 0) return "";
  const MarkedLine line = marked_line(at);
  const std::string code =
      at.text.empty() ? ""
                      : fmt::format(R"(<pre><span class="line">{}</span>{}<mark>{}</mark>{}</pre>)", at.line,
                                    highlighted(line.before), highlighted(line.marked), highlighted(line.after));
  const std::string label = at.label.empty() ? "" : fmt::format(R"(<p class="label">{}</p>)", escaped(at.label));
  return fmt::format(R"(<figure class="source"><figcaption>{}:{}</figcaption>{}{}</figure>)", escaped(at.file), at.line,
                     code, label);
}

}  // namespace clvet::cli
