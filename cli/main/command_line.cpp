#include "cli/main/command_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/check/command.hpp"
#include "cli/diff/command.hpp"
#include "cli/doctor/doctor.hpp"
#include "cli/doctor/probe.hpp"
#include "cli/help/explain.hpp"
#include "cli/main/grammar.hpp"
#include "cli/profile/command.hpp"
#include "cli/replay/command.hpp"
#include "cli/report/command.hpp"
#include "cli/run/run.hpp"
#include "cli/support/console.hpp"
#include "common/base/text.hpp"
#include "common/formats/options.hpp"

namespace clvet::cli {
namespace {

using Arguments = std::vector<std::string>;

/// This is the one option of `clvet run` that the layer has no variable for.
constexpr const char* kReportFlag = "--report";

const Option* find_option(std::string_view flag) {
  const auto found = std::ranges::find(all_options(), flag, &Option::flag);
  return found == all_options().end() ? nullptr : &*found;
}

bool is_color_choice(const std::string& word) {
  Settings unused;
  return !find_option("--color")->apply(word, unused);
}

/// Spells out a bare --color, and takes a program with its arguments, or build options, off the end.
Arguments take_program(Arguments& arguments) {
  const bool is_run = !arguments.empty() && arguments.front() == "run";
  const bool has_tail = !arguments.empty() && (arguments.front() == "diff" || arguments.front() == "check");
  for (size_t index = 1; index < arguments.size(); ++index) {
    std::string& word = arguments[index];
    if (word == "--color" && (index + 1 == arguments.size() || !is_color_choice(arguments[index + 1]))) {
      word = "--color=always";
    }
    if (word == "--" ? is_run || has_tail : is_run && !word.starts_with('-')) {
      Arguments program(arguments.begin() + index + (word == "--" ? 1 : 0), arguments.end());
      arguments.resize(index);
      return program;
    }
    const Option* option = find_option(word);
    const bool value_follows = word == kReportFlag || (option != nullptr && !option->value.empty());
    if (value_follows) ++index;
  }
  return {};
}

bool is_listed(const CLI::App* command) { return !command->get_group().empty(); }

[[noreturn]] void refuse_word(const CLI::App& command, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
  for (const CLI::App* subcommand : command.get_subcommands(is_listed)) names.push_back(subcommand->get_name());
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

/// Adds an option whose value is one of `choices`, which spell the enumerators in their order.
template <class Enum, class Target>
void add_choice(CLI::App& command, const std::string& flag, std::string_view choices, Target& target,
                const std::string& help) {
  const auto store = [flag, choices, &target](const Arguments& values) {
    const std::vector<std::string_view> names = split(choices, '|');
    const auto found = std::ranges::find(names, lower_case(values.back()));
    if (found == names.end())
      throw Misuse(fmt::format("{}: '{}' is not one of {}", flag, values.back(), fmt::join(names, ", ")));
    target = static_cast<Enum>(found - names.begin());
    return true;
  };
  command.add_option(flag, store, help)->type_name(std::string(choices));
}

void add_list(CLI::App& command, const std::string& flag, const std::string& value, Arguments& target,
              const std::string& help) {
  const auto store = [&target](const Arguments& values) {
    target = values;
    return true;
  };
  command.add_option(flag, store, help)->type_name(value)->delimiter(',')->take_all();
}

int printed(std::string_view text) {
  print_result(text);
  return 0;
}

enum class ListFormat : uint8_t { text, markdown };

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "clvet " CLVET_VERSION, "Print the version and exit");
    app_.require_subcommand(0, 1)->allow_extras();
    app_.get_formatter()->column_width(38);
    add_run();
    add_report();
    add_diff();
    add_replay();
    add_check();
    add_profile();
    add_help_commands();
    add_commands_for_tools();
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
    return commands_.at(command).action();
  }

 private:
  CLI::App& add_command(const std::string& name, const std::string& operands, const std::string& description,
                        std::function<int()> action) {
    CLI::App* command = app_.add_subcommand(name, description);
    commands_[command] = {operands, std::move(action)};
    return *command;
  }

  void add_color(CLI::App& command) {
    const Option& option = *find_option("--color");
    add_choice<ColorChoice>(command, "--color", option.value, color_, std::string(option.help));
  }

  bool colors() const { return Settings{.color = color_}.colors(STDOUT_FILENO); }

  void store_run_option(const Option& option, const Arguments& values) {
    const bool is_list = option.value.ends_with(",...");
    const std::string value = is_list ? fmt::format("{}", fmt::join(values, ",")) : values.back();
    Settings unused;
    if (value.empty()) throw Misuse(fmt::format("{} needs a value", option.flag));
    if (const auto complaint = option.apply(value, unused))
      throw Misuse(fmt::format("{}: {}", option.flag, *complaint));
    run_.options[option.variable] = value;
  }

  void add_run_option(CLI::App& command, const Option& option) {
    const std::string flag(option.flag);
    const std::string help = fmt::format("{} [{}]", option.help, option.variable);
    if (option.value.empty()) {
      command.add_flag_callback(flag, [this, &option] { store_run_option(option, {"1"}); }, help);
      return;
    }
    const auto store = [this, &option](const Arguments& values) {
      store_run_option(option, values);
      return true;
    };
    command.add_option(flag, store, help)->type_name(std::string(option.value))->take_all();
  }

  void add_run_options(CLI::App& command) {
    for (const Option& option : all_options()) add_run_option(command, option);
    command.add_option(kReportFlag, run_.report, "Afterwards, write a report: .html, .sarif, .json, .xml or text")
        ->type_name("FILE");
  }

  void add_run() {
    CLI::App& command = add_command("run", "-- PROGRAM [ARGUMENTS]", "Run a program and its children under clvet",
                                    [this] { return run(run_); });
    command.footer("The program comes last: clvet run [OPTIONS] -- PROGRAM [ARGUMENTS]");
    add_run_options(command);
  }

  void add_report() {
    CLI::App& command = add_command("report", "[LOG...]", "Show the last run or the given logs, merged", [this] {
      report_.color = color_;
      return report(report_);
    });
    command.add_option("logs", report_.logs, "Log files, folders of them, or - for standard input")->type_name("LOG");
    add_choice<Format>(command, "--format", "text|json|sarif|junit|html|gnu", report_.format,
                       "The default is text, or what the name of the output suggests");
    command.add_option("-o,--output", report_.output, "Write to this file")->type_name("FILE");
    CLI::Option* run =
        command.add_option("--run", report_.run, "This run instead of each log's latest")->type_name("RUN");
    command.add_flag("--all,--all-runs", report_.all_runs, "Every run in the logs")->excludes(run);
    add_list(command, "--id", "ID,...", report_.ids, "Only these checks");
    add_choice<Severity>(command, "--severity", "note|warning|error", report_.severity,
                         "Only findings of at least this severity");
    add_list(command, "--kernel", "GLOB,...", report_.kernels, "Only findings in these kernels; -name excludes");
    command.add_option("--object", report_.object, "The history of one object, such as 'buffer #1'")->type_name("NAME");
    command.add_option("--baseline", report_.baseline, "Show and fail on what this older log lacks")->type_name("LOG");
    command.add_option("--suppress", report_.suppress, "A TOML file of findings to leave out")->type_name("FILE");
    CLI::Option* generating = command.add_flag("--gen-suppressions", report_.generate_suppressions,
                                               "Write a suppression file for the findings");
    command.add_flag("--launches", report_.launches, "Count each kernel's launches, and say why some were not proven")
        ->excludes(generating);
    add_choice<FailOn>(command, "--fail-on", find_option("--fail-on")->value, report_.fail_on,
                       "Exit 66 when there is such a finding");
    command.add_option("--source-root", report_.source_root, "SARIF paths are relative to this folder")
        ->type_name("FOLDER");
    add_color(command);
  }

  static void add_tolerance(CLI::App& command, double& tolerance) {
    command
        .add_option("--tolerance", tolerance, "The relative error that floating-point values may have; 1e-5 by default")
        ->type_name("REL");
  }

  void add_diff() {
    CLI::App& command = add_command("diff", "DIR DIR | -- PROGRAM [ARGUMENTS]",
                                    "Name the first launch whose results differ between two runs", [this] {
                                      diff_.command = run_.command;
                                      diff_.output.color = color_;
                                      return diff(diff_);
                                    });
    command.footer(
        "clvet diff -- PROGRAM runs the program twice, so all its side effects happen twice. The second run gets\n"
        "other group sizes where the program leaves them open, and other contents in unwritten memory.");
    command.add_option("folders", diff_.folders, "Two folders that 'clvet run --results' has filled")->type_name("DIR");
    add_tolerance(command, diff_.tolerance);
    command.add_option("--test", diff_.test, "Only this test, of those that pytest has recorded")->type_name("ID");
    command.add_flag("--so-far", diff_.second_goes_on,
                     "The second run is not over, so it may lack the end of the first");
    add_choice<Format>(command, "--format", "text|json|sarif|junit|html|gnu", diff_.output.format,
                       "The default is text, or what the name of the output suggests");
    command.add_option("-o,--report,--output", diff_.output.output, "Also write a report to this file")
        ->type_name("FILE");
    add_color(command);
  }

  static CLI::Option* add_device(CLI::App& command, std::string& name) {
    return command.add_option("--device", name, "A part of the name of a device, or of its platform")
        ->type_name("NAME");
  }

  void add_replay() {
    CLI::App& command = add_command("replay", "FILE", "Run a captured launch alone, and compare its outputs", [this] {
      replay_.run = run_;
      return replay(replay_);
    });
    command.add_option("file", replay_.file, "A file that 'clvet run --capture' has saved")->type_name("FILE");
    add_device(command, replay_.device);
    command.add_option("--export", replay_.export_folder, "Write a C program with its data instead")->type_name("DIR");
    add_tolerance(command, replay_.tolerance);
    command.add_flag(kUnderLayerFlag, replay_.is_under_layer)->group("");
    add_run_options(command);
  }

  void add_check() {
    CLI::App& command = add_command("check", "FILE.cl... [-- BUILD OPTIONS]", "Check kernels' source, with no device",
                                    [this] { return check_files({checked_files_, run_.command, run_.options}); });
    command.footer("Each finding is one line, file:line:column: severity: message. Build options come after --.");
    command.add_option("files", checked_files_, "Files of OpenCL C, each a program of its own")->type_name("FILE.cl");
    for (const char* flag : {"--target", "--disable", "--suppress"}) add_run_option(command, *find_option(flag));
  }

  void add_profile() {
    CLI::App& command = add_command("profile", "", "Print a device's limits and features, for --target",
                                    [this] { return profile(profile_); });
    CLI::Option* device = add_device(command, profile_.device);
    command.add_flag("--minimum", profile_.minimum, "Print what the specification promises of every device")
        ->excludes(device);
  }

  void add_help_commands() {
    CLI::App& explaining = add_command("explain", "ID|CODE", "Explain a check, or an OpenCL error code", [this] {
      if (topic_.empty()) throw Misuse("explain what? Give a check's id, or an error code such as -48");
      return printed(explain(topic_, colors()));
    });
    explaining.add_option("topic", topic_, "Such as map-leak, -48 or CL_INVALID_KERNEL")->type_name("ID|CODE");
    add_color(explaining);

    CLI::App& listing = add_command("checks", "", "List the checks", [this] {
      return printed(list_format_ == ListFormat::text ? checks_as_text(colors()) : checks_as_markdown());
    });
    add_choice<ListFormat>(listing, "--format", "text|markdown", list_format_, "The default is text");
    add_color(listing);

    add_color(add_command("doctor", "", "Test clvet on this machine's loader and devices",
                          [this] { return doctor(colors()); }));
    add_command("completion", "", "Print a completion script for bash or zsh",
                [this] { return printed(completion_script(grammar())); });
  }

  /// The build and `clvet doctor` use these, so help leaves them out.
  void add_commands_for_tools() {
    add_command("manual", "", "Print the manual page", [this] { return printed(manual_page(grammar())); }).group("");
    CLI::App& probing = add_command("probe", "", "Use OpenCL", [this] {
      if (probed_device_ < 0) return printed(describe_machine(probe_opens_ ? Binding::opened : Binding::linked));
      run_planted_bugs(probed_device_);
      return 0;
    });
    probing.group("");
    probing.add_option("--device", probed_device_);
    probing.add_flag("--opened", probe_opens_);
  }

  std::vector<CommandGrammar> grammar() const {
    std::vector<CommandGrammar> commands;
    for (const CLI::App* command : app_.get_subcommands(is_listed)) {
      commands.push_back({command->get_name(), commands_.at(command).operands, command->get_description()});
      for (const CLI::Option* option : command->get_options()) {
        if (option->get_positional() || option == command->get_help_ptr() || option->get_group().empty()) continue;
        const bool is_switch = option->get_expected_max() == 0;
        commands.back().options.push_back(
            {option->get_name(), is_switch ? "" : option->get_type_name(), option->get_description()});
      }
    }
    return commands;
  }

  struct Command {
    std::string operands;
    std::function<int()> action;
  };

  CLI::App app_{"A validation layer for OpenCL: finds the mistakes of an unmodified program", "clvet"};
  std::map<const CLI::App*, Command> commands_;
  RunRequest run_;
  ReportRequest report_;
  DiffRequest diff_;
  ReplayRequest replay_;
  ProfileRequest profile_;
  Arguments checked_files_;
  ColorChoice color_ = ColorChoice::automatic;
  std::string topic_;
  ListFormat list_format_ = ListFormat::text;
  int probed_device_ = -1;
  bool probe_opens_ = false;
};

}  // namespace

int dispatch(std::vector<std::string> arguments) { return CommandLine().execute(std::move(arguments)); }

}  // namespace clvet::cli
