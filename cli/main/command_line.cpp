#include "cli/main/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/run/run.hpp"
#include "cli/support/console.hpp"
#include "clvet/options.hpp"
#include "clvet/text.hpp"

namespace clvet::cli {
namespace {

using Arguments = std::vector<std::string>;

const Option* find_option(std::string_view flag) {
  const auto found = std::ranges::find(all_options(), flag, &Option::flag);
  return found == all_options().end() ? nullptr : &*found;
}

bool is_color_choice(const std::string& word) {
  Settings unused;
  return !find_option("--color")->apply(word, unused);
}

/// Spells out a bare --color, and takes the program and its arguments off the end of `clvet run`.
Arguments take_program(Arguments& arguments) {
  const bool is_run = !arguments.empty() && arguments.front() == "run";
  for (size_t index = 1; index < arguments.size(); ++index) {
    std::string& word = arguments[index];
    if (word == "--color" && (index + 1 == arguments.size() || !is_color_choice(arguments[index + 1]))) {
      word = "--color=always";
    }
    if (is_run && (word == "--" || !word.starts_with('-'))) {
      Arguments program(arguments.begin() + index + (word == "--" ? 1 : 0), arguments.end());
      arguments.resize(index);
      return program;
    }
    const Option* option = find_option(word);
    if (option != nullptr && !option->value.empty()) ++index;
  }
  return {};
}

[[noreturn]] void refuse_word(const CLI::App& command, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
  for (const CLI::App* subcommand : command.get_subcommands({})) names.push_back(subcommand->get_name());
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  const std::string suggestion = did_you_mean(word.substr(0, word.find('=')), candidates);
  const bool is_top = command.get_parent() == nullptr;
  const std::string_view kind = word.starts_with('-') ? "unknown option"
                                : is_top              ? "unknown command"
                                                      : "extra argument";
  throw Misuse(fmt::format(
      "{} '{}'{}", kind, word,
      suggestion.empty() ? fmt::format("; see 'clvet {}--help'", is_top ? "" : command.get_name() + ' ') : suggestion));
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "clvet " CLVET_VERSION, "Print the version and exit");
    app_.require_subcommand(0, 1)->allow_extras();
    app_.get_formatter()->column_width(38);
    add_run();
  }

  int execute(Arguments arguments) {
    run_.command = take_program(arguments);
    try {
      std::ranges::reverse(arguments);
      app_.parse(arguments);
    } catch (const CLI::Success& request_for_help) {
      return app_.exit(request_for_help);
    } catch (const CLI::ParseError& error) {
      throw Misuse(error.what());
    }
    if (app_.remaining_size() > 0) refuse_word(app_, app_.remaining().front());
    if (app_.get_subcommands().empty()) throw Misuse("no command given; see 'clvet --help'");
    const CLI::App* command = app_.get_subcommands().front();
    if (command->remaining_size() > 0) refuse_word(*command, command->remaining().front());
    return actions_.at(command)();
  }

 private:
  CLI::App& add_command(const std::string& name, const std::string& description, std::function<int()> action) {
    CLI::App* command = app_.add_subcommand(name, description);
    actions_[command] = std::move(action);
    return *command;
  }

  void store_run_option(const Option& option, const Arguments& values) {
    const bool is_list = option.value.ends_with(",...");
    const std::string value = is_list ? fmt::format("{}", fmt::join(values, ",")) : values.back();
    Settings unused;
    if (value.empty()) throw Misuse(fmt::format("{} needs a value", option.flag));
    if (const auto complaint = option.apply(value, unused))
      throw Misuse(fmt::format("{}: {}", option.flag, *complaint));
    run_.options[option.variable] = value;
  }

  void add_run() {
    CLI::App& command = add_command("run", "Run a program and its children under clvet", [this] { return run(run_); });
    command.footer("The program comes last: clvet run [OPTIONS] -- PROGRAM [ARGUMENTS]");
    for (const Option& option : all_options()) {
      const std::string flag(option.flag);
      const std::string help = fmt::format("{} [{}]", option.help, option.variable);
      if (option.value.empty()) {
        command.add_flag_callback(flag, [this, &option] { store_run_option(option, {"1"}); }, help);
        continue;
      }
      const auto store = [this, &option](const Arguments& values) {
        store_run_option(option, values);
        return true;
      };
      command.add_option(flag, store, help)->type_name(std::string(option.value))->take_all();
    }
  }

  CLI::App app_{"A validation layer for OpenCL: finds the mistakes of an unmodified program", "clvet"};
  std::map<const CLI::App*, std::function<int()>> actions_;
  RunRequest run_;
};

}  // namespace

int dispatch(std::vector<std::string> arguments) { return CommandLine().execute(std::move(arguments)); }

}  // namespace clvet::cli
