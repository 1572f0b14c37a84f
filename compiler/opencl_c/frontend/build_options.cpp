#include "compiler/opencl_c/frontend/build_options.hpp"

#include <algorithm>
#include <optional>

#include "common/kernel/build_inputs.hpp"

namespace clvet::compiler {
namespace {

std::string without_quotes(std::string text) {
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

std::string define_directive(const std::string& definition) {
  const size_t equals = definition.find('=');
  if (equals == std::string::npos) return "#define " + definition + " 1\n";
  std::string value = definition.substr(equals + 1);
  // Quotes around several words only hold them together; around one word they make a string.
  if (value.find(' ') != std::string::npos) value = without_quotes(value);
  return "#define " + definition.substr(0, equals) + " " + value + "\n";
}

bool changes_meaning(std::string_view option) {
  return option == "-cl-single-precision-constant" || option == "-cl-fast-relaxed-math" ||
         option == "-cl-finite-math-only";
}

}  // namespace

BuildOptions parse_build_options(std::string_view options) {
  const std::vector<std::string> words = split_options(options);
  BuildOptions parsed;
  for (size_t i = 0; i < words.size(); ++i) {
    // A value is joined to its flag, or is the next word.
    const auto value_of = [&](std::string_view flag) -> std::optional<std::string> {
      if (!words[i].starts_with(flag)) return std::nullopt;
      if (words[i].size() > flag.size()) return without_quotes(words[i].substr(flag.size()));
      return i + 1 < words.size() ? std::optional(without_quotes(words[++i])) : std::nullopt;
    };
    if (const auto definition = value_of("-D")) {
      parsed.directives += define_directive(*definition);
    } else if (const auto name = value_of("-U")) {
      parsed.directives += "#undef " + *name + "\n";
    } else if (const auto file = value_of("-include")) {
      parsed.directives += "#include \"" + *file + "\"\n";
    } else if (const auto folder = value_of("-I")) {
      parsed.clang_arguments.push_back("-I" + *folder);
    } else if (const auto language = value_of("-cl-std=")) {
      parsed.language = *language;
    } else if (changes_meaning(words[i])) {
      parsed.clang_arguments.push_back(words[i]);
    }
  }
  return parsed;
}

}  // namespace clvet::compiler
