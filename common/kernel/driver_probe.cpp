// The probe's output has a line for each question, which is "-" or "(answer)".
#include "common/kernel/driver_probe.hpp"

#include <fmt/format.h>
#include "common/kernel/build_options.hpp"

namespace clvet {
namespace {

constexpr size_t kOutputPerQuestion = 256;
constexpr size_t kSpareOutput = 4096;

std::string answer_literal(std::string_view answer) { return "\"(" + std::string(answer) + ")\"\n"; }

std::string answer_if(const std::string& condition, const std::string& answer) {
  return "#if " + condition + "\n" + answer + "#else\n\"-\"\n#endif\n";
}

std::string expansion_of(const std::string& text) { return "CLVET_EXPAND((" + text + "))\n"; }

std::string ask_macro(const std::string& name) {
  return answer_if("defined " + name, is_feature_test(name) ? answer_literal(name) : expansion_of(name));
}

/// Puts a header of one name in each of the question's places. Each of them answers with its own place.
std::string ask_search(std::string_view question, const std::string& folder, Probe& probe) {
  const std::string name = "." + folder.substr(folder.rfind('/') + 1) + "-" + std::string(question) + ".h";
  for (const char place : question.substr(1)) {
    const std::string contents = answer_literal({&place, 1});
    if (place == header_place::kEmbedded) {
      probe.headers.push_back({name, contents});
    } else {
      probe.files.push_back(
          {place == header_place::kIncludeFolder ? fmt::format("{}/searched/{}", folder, name) : name, contents});
    }
  }
  const char form = question.front();
  const std::string spelled = form == include_form::kAngled ? "<" + name + ">" : "\"" + name + "\"";
  std::string text = answer_if("__has_include(" + spelled + ")", "#include " + spelled + "\n");
  if (form == include_form::kAngled || form == include_form::kQuotedInSource) return text;

  std::string includer = "includer" + name;
  if (form == include_form::kQuotedInEmbedded) {
    probe.headers.push_back({includer, text});
  } else {
    includer.insert(0, folder + "/");
    probe.files.push_back({includer, text});
  }
  return "#include \"" + includer + "\"\n";
}

std::string ask_question(const Question& question, const std::string& folder, Probe& probe) {
  const std::string& text = question.text;
  switch (question.kind) {
    case Question::Kind::macro:
      return ask_macro(text);
    case Question::Kind::feature_test:
      return answer_if("defined " + text.substr(0, text.find('(')), expansion_of(text));
    case Question::Kind::own_header:
      return answer_if("__has_include(" + text + ")", answer_literal("1"));
    case Question::Kind::search:
      return ask_search(text, folder, probe);
    case Question::Kind::option:
      probe.options += " " + text;
      return ask_macro(macro_name_of(parse_options(text).front()));
    case Question::Kind::overloads:
      // Only the compiler proper knows this, so the kernel overwrites the line.
      return "\"???\"\n";
  }
  return {};
}

}  // namespace

bool is_feature_test(std::string_view name) {
  return name.starts_with("__has_") || name.starts_with("__is_target_") || name == "__is_identifier" ||
         name == "__building_module";
}

Probe make_probe(const std::vector<Question>& questions, const std::string& folder) {
  Probe probe;
  probe.output_size = kSpareOutput + kOutputPerQuestion * questions.size();
  if (!folder.empty()) probe.options = " -I " + folder + "/searched";
  std::string& source = probe.source;
  source =
      "#define CLVET_QUOTE(x) #x\n"
      "#define CLVET_EXPAND(x) CLVET_QUOTE(x)\n"
      "__constant char clvet_answers[] =\n";
  for (const Question& question : questions) source += ask_question(question, folder, probe) + "\"\\n\"\n";
  source += ";\n";

  // The question about overloads sorts last, so its line is the last one.
  const bool asks_overloads = questions.back().kind == Question::Kind::overloads;
  if (asks_overloads) source += "__attribute__((overloadable)) char sign(int clvet_x) { return 0; }\n";
  source += "__kernel void " + std::string(Probe::kKernelName) + "(__global char* clvet_out) {\n";
  source += "  if (sizeof clvet_answers > " + std::to_string(probe.output_size) + ") return;\n";
  source += "  for (uint clvet_i = 0; clvet_i < sizeof clvet_answers; clvet_i++)\n";
  source += "    clvet_out[clvet_i] = clvet_answers[clvet_i];\n";
  if (asks_overloads) {
    source += "  clvet_out += sizeof clvet_answers - sizeof \"???\\n\";\n";
    source += "  clvet_out[0] = sizeof sign(1.0f) == sizeof(float) ? '(' : '-';\n";
    source += "  clvet_out[2] = ')';\n";
  }
  source += "}\n";
  return probe;
}

std::optional<Answers> parse_probe_output(const std::vector<Question>& questions, std::string_view output) {
  Answers answers;
  for (const Question& question : questions) {
    const size_t end = output.find('\n');
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view line = output.substr(0, end);
    output.remove_prefix(end + 1);
    if (line.starts_with('-')) {
      answers[question] = std::nullopt;
    } else if (line.starts_with('(') && line.ends_with(')')) {
      answers[question] = line.substr(1, line.size() - 2);
    } else {
      return std::nullopt;
    }
  }
  return answers;
}

}  // namespace clvet
