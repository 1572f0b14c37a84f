#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/formats/options.hpp"
#include "common/formats/suppressions.hpp"
#include "common/formats/toml_input.hpp"
#include "common/formats/toml_parser.hpp"

namespace clvet {
namespace {

constexpr size_t kLargestFile = 16 << 20;

struct Criterion {
  std::string_view key;
  std::vector<std::string> Suppression::* globs;
};

constexpr std::array<Criterion, 8> kCriteria{{{"id", &Suppression::ids},
                                              {"kernel", &Suppression::kernels},
                                              {"function", &Suppression::functions},
                                              {"file", &Suppression::files},
                                              {"library", &Suppression::libraries},
                                              {"message", &Suppression::messages},
                                              {"call", &Suppression::calls},
                                              {"code", &Suppression::code}}};

std::string unknown_key(std::string_view key) {
  std::vector<std::string_view> keys;
  keys.reserve(kCriteria.size() + 1);
  for (const Criterion& criterion : kCriteria) keys.push_back(criterion.key);
  keys.emplace_back("reason");
  const std::string suggestion = did_you_mean(key, keys);
  return fmt::format("unknown key '{}'{}", key,
                     suggestion.empty() ? fmt::format("; an entry takes {}", fmt::join(keys, ", ")) : suggestion);
}

class FileReader {
 public:
  explicit FileReader(Suppressions& result) : result_(result) {}

  void read(std::string_view text) {
    try {
      const toml::table file = toml::parse(to_toml_input(text));
      for (const auto& [key, value] : file) read_section(from_toml_input(key.str()), value);
    } catch (const toml::parse_error& error) {
      complain(error.source(), from_toml_input(error.description()));
    }
  }

 private:
  void complain(const toml::source_region& where, std::string_view message) {
    result_.errors.push_back(printable(fmt::format("{}:{}: {}", result_.path, where.begin.line, message)));
  }

  void read_section(std::string_view key, const toml::node& value) {
    if (lower_case(key) != "suppress" || !(value.is_array_of_tables() || value.is_table())) {
      complain(value.source(), fmt::format("unexpected '{}'; each entry starts with a line [[suppress]]", key));
    } else if (value.is_table()) {
      read_entry(*value.as_table());
    } else {
      for (const toml::node& entry : *value.as_array()) read_entry(*entry.as_table());
    }
  }

  void read_entry(const toml::table& table) {
    const size_t errors_before = result_.errors.size();
    Suppression entry{.line = table.source().begin.line};
    for (const auto& [key, value] : table) read_field(lower_case(from_toml_input(key.str())), value, entry);
    if (result_.errors.size() > errors_before) return;

    if (std::ranges::all_of(kCriteria, [&](const Criterion& criterion) { return (entry.*criterion.globs).empty(); })) {
      complain(table.source(), "the entry would match every finding; give an id, kernel, function, file or library");
    } else if (entry.reason.empty()) {
      complain(table.source(), "the entry has no reason; add reason = \"why this is acceptable\"");
    } else {
      result_.entries.push_back(std::move(entry));
    }
  }

  void read_field(const std::string& key, const toml::node& value, Suppression& entry) {
    const auto* criterion = std::ranges::find(kCriteria, key, &Criterion::key);
    const toml::array* list = value.as_array();
    if (key == "reason") {
      entry.reason = read_text(key, value);
    } else if (criterion == kCriteria.end()) {
      complain(value.source(), unknown_key(key));
    } else if (list != nullptr && !list->empty()) {
      for (const toml::node& item : *list) (entry.*criterion->globs).push_back(read_glob(key, item));
    } else {
      (entry.*criterion->globs).push_back(read_glob(key, value));
    }
  }

  std::string read_text(std::string_view key, const toml::node& value) {
    std::string text = from_toml_input(trimmed(value.value_or(std::string_view())));
    if (text.empty()) complain(value.source(), fmt::format("'{}' needs some text in quotes", key));
    return text;
  }

  std::string read_glob(std::string_view key, const toml::node& value) {
    std::string glob = read_text(key, value);
    if (key != "id" || glob.empty()) return glob;
    glob = normal_check_id(glob);
    if (checks_matching(glob).empty()) complain(value.source(), unknown_check(glob));
    return glob;
  }

  Suppressions& result_;
};

}  // namespace

Suppressions Suppressions::parse(std::string_view text, const std::string& path) {
  Suppressions result{.path = path};
  if (is_utf16(text)) {
    result.errors.push_back(fmt::format("{}:1: the file is UTF-16; save it as UTF-8", printable(path)));
  } else {
    FileReader(result).read(text);
  }
  return result;
}

Suppressions Suppressions::load(const std::string& path) {
  const auto failure = [&](std::string_view why) {
    return Suppressions{.path = path,
                        .errors = {fmt::format("{}: cannot read suppressions: {}", printable(path), why)}};
  };
  const std::optional<std::string> text = read_whole_file(path, kLargestFile);
  if (!text) return failure(strerror(errno));
  if (text->size() > kLargestFile) return failure("the file is larger than 16 MiB");
  return parse(*text, path);
}

std::string to_toml(const Suppression& entry) {
  std::string text = "[[suppress]]\n";
  for (const Criterion& criterion : kCriteria) {
    std::vector<std::string> globs;
    std::ranges::transform(entry.*criterion.globs, std::back_inserter(globs), toml_string);
    if (globs.size() == 1) text += fmt::format("{} = {}\n", criterion.key, globs.front());
    if (globs.size() > 1) text += fmt::format("{} = [{}]\n", criterion.key, fmt::join(globs, ", "));
  }
  return text + fmt::format("reason = {}\n", toml_string(entry.reason));
}

}  // namespace clvet
