#include "common/kernel/build_inputs.hpp"

#include <cctype>

namespace clvet {

std::vector<std::string> split_options(std::string_view options) {
  std::vector<std::string> words;
  std::string word;
  char quote = 0;
  for (const char c : options) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c))) {
      if (!word.empty()) words.push_back(word);
      word.clear();
      continue;
    }
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && c == '"') {
      quote = c;
    }
    word += c;
  }
  if (!word.empty()) words.push_back(word);
  return words;
}

}  // namespace clvet
