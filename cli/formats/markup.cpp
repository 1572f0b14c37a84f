#include "cli/formats/markup.hpp"

#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

std::string_view entity_for(const char& byte) {
  switch (byte) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '"':
      return "&quot;";
    default:
      return {&byte, 1};
  }
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string markup;
  for (std::string_view line : split(text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    for (const char& byte : printable(line)) markup += entity_for(byte);
    markup += '\n';
  }
  if (!markup.empty() && !text.ends_with('\n')) markup.pop_back();
  return markup;
}

}  // namespace clvet::cli
