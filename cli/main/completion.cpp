#include <fmt/format.h>

#include <algorithm>

#include "cli/help/explain.hpp"
#include "cli/main/grammar.hpp"
#include "common/formats/catalog.hpp"

namespace clvet::cli {
namespace {

// An empty reply makes the shell complete file names.
constexpr std::string_view kScript =
    R"script(# Completion for clvet. In zsh, run 'autoload -U bashcompinit && bashcompinit' first.
_clvet() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} command=${{COMP_WORDS[1]}} words=
  local checks='{checks}'
  COMPREPLY=()
  if [[ $COMP_CWORD == 1 ]]; then
    words='{commands} --help --version'
  elif [[ $command == run && $before == -- && $word != */* ]]; then
    COMPREPLY=($(compgen -c -- "$word"))
    return
  elif [[ " ${{COMP_WORDS[*]:0:$COMP_CWORD}} " != *' -- '* ]]; then
    case "$command $before $word" in
{cases}    esac
  fi
  [[ -z $words ]] || COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _clvet clvet
)script";

std::string words_for_value(std::string value) {
  if (value.starts_with("ID")) return "$checks";
  if (value.starts_with("FILE|")) return "$(compgen -f -- \"$word\") " + value.substr(value.find('|') + 1);
  if (value.find('|') == std::string::npos) return "";
  std::ranges::replace(value, '|', ' ');
  return value;
}

std::string shell_case(std::string_view pattern, std::string_view words) {
  return fmt::format("      {}) words=\"{}\" ;;\n", pattern, words);
}

}  // namespace

std::string completion_script(const std::vector<CommandGrammar>& commands) {
  std::vector<std::string_view> names;
  std::string cases;
  for (const CommandGrammar& command : commands) {
    names.emplace_back(command.name);
    std::string flags = "--help";
    for (const OptionGrammar& option : command.options) {
      flags += ' ' + option.flag;
      if (!option.value.empty())
        cases += shell_case(fmt::format("'{} {} '*", command.name, option.flag), words_for_value(option.value));
    }
    cases += shell_case(fmt::format("'{} '*' -'*", command.name), flags);
  }
  cases += shell_case("'explain '*", fmt::format("{}", fmt::join(all_topics(), " ")));

  std::vector<std::string_view> checks;
  for (const CheckInfo& check : all_checks()) checks.push_back(check.id);
  return fmt::format(kScript, fmt::arg("checks", fmt::join(checks, " ")), fmt::arg("commands", fmt::join(names, " ")),
                     fmt::arg("cases", cases));
}

}  // namespace clvet::cli
