// The manual page and shell completion read the commands and their options from this plain data.
#pragma once

#include <string>
#include <vector>

namespace clvet::cli {

struct OptionGrammar {
  std::string flag;   // the long form
  std::string value;  // "FILE", "a|b" and so on; empty for a switch
  std::string help;
};

struct CommandGrammar {
  std::string name;
  std::string operands;  // as a synopsis shows them
  std::string description;
  std::vector<OptionGrammar> options;
};

std::string manual_page(const std::vector<CommandGrammar>& commands);

/// The script is for bash, and zsh can load it too.
std::string completion_script(const std::vector<CommandGrammar>& commands);

}  // namespace clvet::cli
