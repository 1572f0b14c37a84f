#include <fmt/format.h>

#include "cli/main/grammar.hpp"
#include "common/formats/catalog.hpp"

namespace clvet::cli {
namespace {

constexpr std::string_view kManual = R"(.TH CLVET 1 "" "clvet {version}" "User Commands"
.SH NAME
clvet \- find the mistakes of an unmodified OpenCL program
.SH SYNOPSIS
.nf
{synopsis}.fi
.SH DESCRIPTION
.B clvet
is a validation layer for OpenCL.
It checks each call of a program against the specification, and each kernel launch against its buffers.
Findings go to standard error and to a JSON Lines log.
.PP
The layer also loads without this command, from
.B LD_PRELOAD
or
.BR OPENCL_LAYERS .
It then takes its options from the variables that are shown in brackets below.
.SH COMMANDS
{commands}.SH CHECKS
{checks}.SH EXIT STATUS
.B clvet run
ends as the program did, except that 0 becomes 66 when an error was found.
.B clvet report
exits 66 when a finding fails \-\-baseline or \-\-fail\-on.
.B clvet check
exits 66 after an error or a warning.
.B clvet doctor
exits 1 when it finds a problem.
Misuse exits 2.
.SH FILES
.TP
.I $XDG_STATE_HOME/clvet/runs
The logs of the last 20 runs, and of the last 20 that died. The default is below ~/.local/state.
.TP
.I $XDG_CACHE_HOME/clvet
What clvet has worked out about kernels. It can be deleted at any time. The default is below ~/.cache.
.SH EXAMPLES
.nf
clvet run \-\- ./app
clvet report \-o report.html
clvet explain \-48
clvet check \-\-target minimum blur.cl \-\- \-DRADIUS=3
.fi
.SH SEE ALSO
.BR clinfo (1)
)";

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char byte : text) escaped += byte == '\\' ? "\\e" : byte == '-' ? "\\-" : std::string(1, byte);
  return escaped;
}

}  // namespace

std::string manual_page(const std::vector<CommandGrammar>& commands) {
  std::string synopsis;
  std::string sections;
  for (const CommandGrammar& command : commands) {
    synopsis += fmt::format("\\fBclvet {}\\fR{} {}\n", command.name, command.options.empty() ? "" : " [OPTIONS]",
                            roff(command.operands));
    sections += fmt::format(".SS clvet {}\n{}.\n", command.name, roff(command.description));
    for (const OptionGrammar& option : command.options) {
      sections +=
          fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.flag), roff(option.value), roff(option.help));
    }
  }
  std::string checks;
  for (const CheckInfo& check : all_checks())
    checks += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(check.id), roff(check.summary));
  return fmt::format(kManual, fmt::arg("version", CLVET_VERSION), fmt::arg("synopsis", synopsis),
                     fmt::arg("commands", sections), fmt::arg("checks", checks));
}

}  // namespace clvet::cli
