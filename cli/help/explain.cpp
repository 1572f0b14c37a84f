#include "cli/help/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "cli/help/error_codes.hpp"
#include "cli/support/console.hpp"
#include "common/api/names.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/options.hpp"

namespace clvet::cli {
namespace {

constexpr size_t kProseWidth = 100;
constexpr std::string_view kFence = "```";

std::string wrapped(std::string_view text, size_t indent = 0) {
  std::string lines;
  size_t column = indent;
  for (const std::string_view word : split(text, ' ')) {
    if (column > indent && column + 1 + word.size() > kProseWidth) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    }
    const std::string_view separator = column > indent ? " " : "";
    lines.append(separator).append(word);
    column += separator.size() + word.size();
  }
  return lines + '\n';
}

/// Joins the lines of each paragraph and list item, so that they can be wrapped to the terminal's width.
std::vector<std::string> blocks_of(std::string_view markdown) {
  std::vector<std::string> blocks;
  bool in_code = false;
  bool continues = false;
  for (const std::string_view line : split(trimmed(markdown), '\n')) {
    const bool is_fence = trimmed(line).starts_with(kFence);
    const bool is_prose = !in_code && !is_fence && !line.empty() && !line.starts_with('#') && !line.starts_with('|');
    if (is_prose && continues && !line.starts_with("- ")) {
      blocks.back() += fmt::format(" {}", trimmed(line));
    } else {
      blocks.emplace_back(line);
    }
    in_code = in_code != is_fence;
    continues = is_prose;
  }
  return blocks;
}

/// Markdown reads well as it is, once headings stand out and code is indented.
std::string markdown_for_terminal(std::string_view markdown, bool color) {
  std::string text;
  bool in_code = false;
  for (const std::string& block : blocks_of(markdown)) {
    if (trimmed(block).starts_with(kFence)) {
      in_code = !in_code;
    } else if (block.empty()) {
      text += '\n';
    } else if (in_code || block.starts_with('|')) {
      text += fmt::format("      {}\n", block);
    } else if (block.starts_with("## ")) {
      text += tinted(block.substr(3), Tint::bold, color) + '\n';
    } else {
      text += block.starts_with("- ") ? "  - " + wrapped(block.substr(2), 4) : "  " + wrapped(block, 2);
    }
  }
  return text;
}

std::string conditions_of(const CheckInfo& check) {
  return fmt::format("{}{}", check.needs_preload ? ", needs the preload" : "",
                     check.on_by_default ? "" : ", off unless enabled");
}

std::string explain_check(const CheckInfo& check, bool color) {
  return fmt::format("{} ({}, from mode {}{})\n\n{}\n{}", tinted(check.id, Tint::bold, color), name_of(check.severity),
                     name_of(check.mode), conditions_of(check), wrapped(check.summary),
                     markdown_for_terminal(check.explanation, color));
}

std::string explain_code(const ErrorCode& code, bool color) {
  std::string text =
      fmt::format("{} ({})\n\n{}", tinted(code.name, Tint::bold, color), code.value, wrapped(code.meaning));
  if (!code.advice.empty()) text += wrapped(code.advice);
  std::string checks;
  for (const CheckId check : code.checks) {
    checks += fmt::format("  {:<24}{}", name_of(check), wrapped(info_of(check).summary, 26));
  }
  return checks.empty() ? text : text + "\nUnder 'clvet run', these checks name the cause:\n" + checks;
}

/// Programs print codes with or without their sign, and sometimes as unsigned.
std::optional<int64_t> code_number(std::string_view topic) {
  const int base = topic.starts_with("0x") ? 16 : 10;
  if (base == 16) topic.remove_prefix(2);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(topic.data(), topic.data() + topic.size(), number, base);
  if (error != std::errc() || end != topic.data() + topic.size()) return std::nullopt;
  if (number > INT32_MAX && number <= UINT32_MAX) return static_cast<int32_t>(number);
  return number > 0 ? -number : number;
}

std::optional<ErrorCode> find_code(const std::string& topic) {
  const std::optional<int64_t> number = code_number(topic);
  const auto is_meant = [&](int64_t value, std::string_view name) {
    const std::string spelled = normal_check_id(name);
    return number == value || spelled == topic || spelled == "cl-" + topic;
  };
  for (const ErrorCode& code : all_error_codes()) {
    if (is_meant(code.value, code.name)) return code;
  }
  for (const Constant& constant : all_constants()) {
    if (constant.group != "error" || !is_meant(constant.value, constant.name)) continue;
    return ErrorCode{static_cast<int32_t>(constant.value), constant.name, "An extension defines this code.",
                     "The end of the name tells the vendor, whose documentation has the details."};
  }
  return std::nullopt;
}

std::map<std::string, std::vector<const CheckInfo*>> checks_by_group() {
  std::map<std::string, std::vector<const CheckInfo*>> groups;
  for (const CheckInfo& check : all_checks()) {
    std::string title(check.group);
    std::ranges::replace(title, '_', ' ');
    title.front() = static_cast<char>(toupper(title.front()));
    groups[title == "Svm" ? "Shared virtual memory" : title].push_back(&check);
  }
  return groups;
}

}  // namespace

std::vector<std::string_view> all_topics() {
  std::vector<std::string_view> topics;
  for (const CheckInfo& check : all_checks()) topics.push_back(check.id);
  for (const ErrorCode& code : all_error_codes()) topics.push_back(code.name);
  return topics;
}

std::string explain(std::string_view topic, bool color) {
  const std::string spelled = normal_check_id(topic);
  if (const CheckInfo* check = find_check(spelled)) return explain_check(*check, color);
  if (const std::optional<ErrorCode> code = find_code(spelled)) return explain_code(*code, color);
  if (code_number(spelled)) throw Misuse(fmt::format("{} is not an OpenCL error code", topic));
  const std::string suggestion = did_you_mean(topic, all_topics());
  throw Misuse(fmt::format("'{}' is neither a check nor an OpenCL error code{}", topic,
                           suggestion.empty() ? "; 'clvet checks' lists the checks" : suggestion));
}

std::string checks_as_text(bool color) {
  std::string text;
  for (const auto& [title, checks] : checks_by_group()) {
    text += tinted(title, Tint::bold, color) + '\n';
    for (const CheckInfo* check : checks) {
      text += fmt::format("  {:<24} {:<8} {}{}\n      {}", check->id, name_of(check->severity), name_of(check->mode),
                          conditions_of(*check), wrapped(check->summary, 6));
    }
    text += '\n';
  }
  return text + "Each check runs from the mode shown upwards: api, default, deep. 'clvet explain ID' says more.\n";
}

std::string checks_as_markdown() {
  std::string text =
      "# Checks\n\n"
      "Each check runs from the mode shown upwards: `api`, `default`, `deep`. The severity is the highest that it "
      "reports.\n"
      "`clvet explain ID` prints the linked page. `clvet checks --format markdown` writes this one.\n";
  for (const auto& [title, checks] : checks_by_group()) {
    text += fmt::format("\n## {}\n\n| id | severity | mode | finds |\n| --- | --- | --- | --- |\n", title);
    for (const CheckInfo* check : checks) {
      std::string page(check->id);
      std::ranges::replace(page, '-', '_');
      text += fmt::format("| [`{}`](../checks/{}/{}.md) | {} | {}{} | {} |\n", check->id, check->group, page,
                          name_of(check->severity), name_of(check->mode), conditions_of(*check), check->summary);
    }
  }
  return text;
}

}  // namespace clvet::cli
