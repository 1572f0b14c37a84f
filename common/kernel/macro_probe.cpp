#include "common/kernel/macro_probe.hpp"

#include "common/kernel/build_inputs.hpp"

namespace clvet {
namespace {

constexpr std::string_view kProbeEnd = "$";

bool changes_predefined_macros(std::string_view option) {
  return option.starts_with("-cl-std=") || option == "-cl-fast-relaxed-math" || option == "-cl-finite-math-only";
}

// A line is "NAME", or "NAME=(expansion)".
std::optional<MacroAnswer> parse_probe_line(std::string_view line) {
  const size_t equals = line.find("=(");
  if (equals == std::string_view::npos) return MacroAnswer{.name = std::string(line)};
  if (!line.ends_with(')')) return std::nullopt;
  std::string_view expansion = line.substr(equals + 2);
  expansion.remove_suffix(1);
  return MacroAnswer{std::string(line.substr(0, equals)), true, std::string(expansion)};
}

}  // namespace

std::string probe_options(std::string_view program_options) {
  std::string options = "-w";
  for (const std::string& option : split_options(program_options)) {
    if (changes_predefined_macros(option)) options += " " + option;
  }
  return options;
}

std::string make_probe_source(const std::vector<std::string>& names) {
  std::string source =
      "#define CLVET_QUOTE(x) #x\n"
      "#define CLVET_EXPAND(x) CLVET_QUOTE(x)\n"
      "__constant char clvet_answers[] =\n";
  for (const std::string& name : names) {
    source += "\"" + name + "\"\n";
    source += "#ifdef " + name + "\n";
    source += "\"=\" CLVET_EXPAND((" + name + "))\n";
    source += "#endif\n\"\\n\"\n";
  }
  source += "\"" + std::string(kProbeEnd) + "\\n\";\n";
  source += "__kernel void " + std::string(kProbeKernelName) + "(__global char* out) {\n";
  source += "  for (uint i = 0; i < sizeof(clvet_answers) && i < " + std::to_string(kProbeOutputSize) + "; i++)\n";
  source += "    out[i] = clvet_answers[i];\n}\n";
  return source;
}

std::optional<std::vector<MacroAnswer>> parse_probe_output(std::string_view output) {
  std::vector<MacroAnswer> answers;
  for (size_t end = output.find('\n'); end != std::string_view::npos; end = output.find('\n')) {
    const std::string_view line = output.substr(0, end);
    if (line == kProbeEnd) return answers;
    std::optional<MacroAnswer> answer = parse_probe_line(line);
    if (!answer) break;
    answers.push_back(std::move(*answer));
    output.remove_prefix(end + 1);
  }
  return std::nullopt;
}

}  // namespace clvet
