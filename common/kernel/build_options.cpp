#include "common/kernel/build_options.hpp"

#include <algorithm>

#include "common/kernel/build_inputs.hpp"

namespace clvet {
namespace {

enum class OptionForm : uint8_t {
  exact,
  prefix,
  with_value,  // The value is joined to the flag, or is the next word.
  before_value,
};

struct KnownOption {
  std::string_view flag;
  OptionForm form;
  BuildOption::Kind kind = BuildOption::Kind::neutral;
};

// The first row that fits an option decides.
constexpr KnownOption kKnownOptions[] = {
    {"-D", OptionForm::with_value, BuildOption::Kind::define},
    {"-U", OptionForm::with_value, BuildOption::Kind::undefine},
    {"-I", OptionForm::with_value, BuildOption::Kind::include_folder},
    {"-include", OptionForm::before_value, BuildOption::Kind::include_file},
    {"-cl-std=", OptionForm::with_value, BuildOption::Kind::language},
    {"-x", OptionForm::before_value, BuildOption::Kind::language},
    {"-cl-single-precision-constant", OptionForm::exact, BuildOption::Kind::semantic},
    {"-cl-fast-relaxed-math", OptionForm::exact, BuildOption::Kind::semantic},
    {"-cl-finite-math-only", OptionForm::exact, BuildOption::Kind::semantic},
    {"-Wp,", OptionForm::prefix, BuildOption::Kind::unknown},
    {"-Wf,", OptionForm::prefix, BuildOption::Kind::unknown},
    {"-W", OptionForm::prefix, BuildOption::Kind::warning},
    {"-w", OptionForm::exact, BuildOption::Kind::warning},

    // The specification has these.
    {"-cl-denorms-are-zero", OptionForm::exact},
    {"-cl-fp32-correctly-rounded-divide-sqrt", OptionForm::exact},
    {"-cl-kernel-arg-info", OptionForm::exact},
    {"-cl-mad-enable", OptionForm::exact},
    {"-cl-no-signed-zero", OptionForm::prefix},
    {"-cl-no-subgroup-ifp", OptionForm::exact},
    {"-cl-opt-disable", OptionForm::exact},
    {"-cl-strict-aliasing", OptionForm::exact},
    {"-cl-uniform-work-group-size", OptionForm::exact},
    {"-cl-unsafe-math-optimizations", OptionForm::exact},
    {"-g", OptionForm::prefix},

    // Vendors add these.
    {"-cl-nv-arch", OptionForm::before_value},
    {"-cl-nv-maxrregcount", OptionForm::before_value},
    {"-cl-nv-opt-level", OptionForm::before_value},
    {"-cl-nv-", OptionForm::prefix},
    {"-cl-arm-", OptionForm::prefix},
    {"-cl-intel-", OptionForm::prefix},
    {"-cl-no-subgroup-", OptionForm::prefix},
    {"-ze-", OptionForm::prefix},
    {"-qcom-", OptionForm::prefix},
    {"-O", OptionForm::prefix},
    {"-s", OptionForm::before_value},
    {"-save-temps", OptionForm::prefix},
    {"-fbin-", OptionForm::prefix},
    {"-fno-bin-", OptionForm::prefix},
    {"-fno-strict-aliasing", OptionForm::exact},
    {"-mllvm", OptionForm::before_value},
};

const KnownOption* find_known_option(std::string_view word) {
  for (const KnownOption& known : kKnownOptions) {
    const bool may_go_on = known.form == OptionForm::prefix || known.form == OptionForm::with_value;
    if (may_go_on ? word.starts_with(known.flag) : word == known.flag) return &known;
  }
  return nullptr;
}

}  // namespace

std::vector<BuildOption> parse_options(std::string_view options) {
  const std::vector<std::string> words = split_options(options);
  std::vector<BuildOption> parsed;
  for (size_t i = 0; i < words.size(); ++i) {
    BuildOption& option = parsed.emplace_back();
    option.text = words[i];
    const KnownOption* known = find_known_option(words[i]);
    if (known == nullptr) continue;
    option.kind = known->kind;
    if (known->form == OptionForm::exact || known->form == OptionForm::prefix) continue;
    option.value = words[i].substr(known->flag.size());
    if (option.value.empty() && i + 1 < words.size()) {
      option.value = words[++i];
      option.text += " " + option.value;
    }
  }
  return parsed;
}

std::string macro_name_of(const BuildOption& option) {
  const std::string& value = option.value;
  const size_t start = std::min(value.find_first_not_of("\"'"), value.size());
  return value.substr(start, value.find_first_of("=(\"' ", start) - start);
}

std::string code_options(std::string_view options) {
  using enum BuildOption::Kind;
  std::string kept;
  for (const BuildOption& option : parse_options(options)) {
    const BuildOption::Kind kind = option.kind;
    if (kind == language || kind == semantic || kind == neutral || kind == unknown) kept += " " + option.text;
  }
  return kept;
}

}  // namespace clvet
