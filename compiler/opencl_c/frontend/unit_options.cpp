#include "compiler/opencl_c/frontend/unit_options.hpp"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "common/kernel/build_options.hpp"

namespace clvet::compiler {
namespace {

constexpr const char* kQuoting = "\"'\\";
constexpr const char* kQuotingOrSpace = "\"'\\ \t";

std::string without_quotes(std::string text) {
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// The driver is asked about a -D with each word of its value replaced by a number. So nothing in the value can expand,
/// and one answer serves for all values that are quoted alike.
class MaskedDefinition {
 public:
  explicit MaskedDefinition(const BuildOption& option) {
    const std::string& text = option.value;
    const size_t name = std::min(text.find_first_not_of(kQuoting), text.size());
    const size_t equals = text.find('=');
    const size_t head_end = std::min(equals, text.find_last_not_of(kQuoting) + 1);
    head_ = text.substr(name, head_end - name);
    question_ = option.text.substr(0, option.text.size() - text.size() + name) + macro_name_of(option) + "=";
    const std::string value = equals == std::string::npos ? "1" + text.substr(head_end) : text.substr(equals + 1);
    for (size_t at = 0; at < value.size();) {
      const size_t end = std::min(value.find_first_of(kQuotingOrSpace, at), value.size());
      if (end == at) {
        question_ += value[at++];
        continue;
      }
      question_ += mask(words_.size());
      words_.push_back(value.substr(at, end - at));
      at = end;
    }
    if (value.empty()) {
      question_ += mask(0);
      words_.emplace_back();
    }
  }

  /// The head is the macro's name with its parameters.
  const std::string& head() const { return head_; }
  const std::string& question() const { return question_; }

  /// Gives the value as the driver took it, or nothing if the answer is a definition of the driver's own.
  std::optional<std::string> unmask(std::string answer) const {
    size_t at = 0;
    for (size_t word = 0; word < words_.size(); ++word) {
      at = answer.find(mask(word), at);
      if (at == std::string::npos) return std::nullopt;
      answer.replace(at, mask(word).size(), words_[word]);
      at += words_[word].size();
    }
    return answer;
  }

 private:
  static std::string mask(size_t word) { return std::to_string(7310000 + word); }

  std::string head_;
  std::string question_;
  std::vector<std::string> words_;
};

// Most drivers take quotes around several words to hold them together, and quotes around one word for a string.
std::string guess_value(const BuildOption& option) {
  const std::string definition = without_quotes(option.value);
  const size_t equals = definition.find('=');
  if (equals == std::string::npos) return "1";
  const std::string value = definition.substr(equals + 1);
  return value.find(' ') != std::string::npos ? without_quotes(value) : value;
}

void add_definition(const BuildOption& option, const Inquiry& inquiry, UnitOptions& options) {
  const MaskedDefinition definition(option);
  const std::string name = macro_name_of(option);
  std::optional<std::string> value = guess_value(option);
  if (const auto found = inquiry.answers().find({Question::Kind::option, definition.question()});
      found != inquiry.answers().end()) {
    value = found->second ? definition.unmask(*found->second) : std::nullopt;
  }
  if (!value) return;
  options.directives += "#define " + definition.head() + " " + *value + "\n";
  options.questions[name] = definition.question();
  if (option.value.find_first_of(kQuoting) != std::string::npos) options.quoted_macros.insert(name);
}

void add_undefinition(const BuildOption& option, Inquiry& inquiry, UnitOptions& options) {
  const std::string name = macro_name_of(option);
  // A header of the driver's may define the macro again, after the options.
  const Answer* answer = inquiry.ask(Question::Kind::option, "-U" + name);
  if (answer == nullptr || !*answer) options.directives += "#undef " + name + "\n";
}

void set_language(const BuildOption& option, Inquiry& inquiry, UnitOptions& options) {
  static const std::map<std::string, uint32_t> versions = {{"cl", 100},    {"cl1.0", 100}, {"cl1.1", 110},
                                                           {"cl1.2", 120}, {"cl2.0", 200}, {"cl2.1", 200},
                                                           {"cl2.2", 200}, {"cl3.0", 300}, {"cl3.1", 310}};
  const std::string name = llvm::StringRef(option.value).lower();
  const bool names_version = option.text.starts_with("-cl-std=");
  if (names_version && (name == "clc++" || name == "clc++1.0" || name == "clc++2021")) {
    options.cxx_standard = name;
    options.language = name == "clc++2021" ? 300 : 200;
  } else if (names_version && versions.contains(name)) {
    options.language = versions.at(name);
  } else if (names_version || (name != "cl" && name != "clc")) {
    inquiry.refuse("'" + option.text + "' names a language that clvet does not know");
  }
}

}  // namespace

UnitOptions read_options(const TranslationUnit& unit, Inquiry& inquiry) {
  if (const std::string& variable = unit.driver_options.unmodelled_variable; !variable.empty()) {
    inquiry.refuse("the environment variable " + variable + " changes the build options");
  }
  UnitOptions options;
  std::string inclusions;
  for (const BuildOption& option : parse_options(unit.all_options())) {
    switch (option.kind) {
      case BuildOption::Kind::define:
        add_definition(option, inquiry, options);
        break;
      case BuildOption::Kind::undefine:
        add_undefinition(option, inquiry, options);
        break;
      case BuildOption::Kind::include_file:
        inclusions += "#include \"" + without_quotes(option.value) + "\"\n";
        break;
      case BuildOption::Kind::include_folder:
        options.include_folders.push_back(without_quotes(option.value));
        break;
      case BuildOption::Kind::language:
        set_language(option, inquiry, options);
        break;
      case BuildOption::Kind::semantic:
        options.clang_arguments.push_back(option.text);
        break;
      case BuildOption::Kind::unknown:
        inquiry.refuse("it does not know what the build option '" + option.text + "' does to the source");
        break;
      case BuildOption::Kind::warning:
      case BuildOption::Kind::neutral:
        break;
    }
  }
  options.directives += inclusions;
  return options;
}

}  // namespace clvet::compiler
