#include "layer/postmortem/crash/fallback_finding.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <map>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/recorder.hpp"
#include "layer/report/log_file.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/signal_chain.hpp"

namespace clvet::crash {
namespace {

struct FallbackFinding {
  std::string for_log;
  std::string for_terminal;
};

std::map<int, FallbackFinding>& fallback_findings() {
  static Forever<std::map<int, FallbackFinding>> by_signal;
  return *by_signal;
}

}  // namespace

void prepare_fallback_finding() {
  for (const int signal : signals::kFatalSignals) {
    const FindingRecord record{.key = "crash-" + signal_name(signal),
                               .id = std::string(name_of(CheckId::crash)),
                               .message = "the process died on " + signal_name(signal),
                               .details = {"clvet could not examine it further"},
                               .help = "'clvet report' shows its last calls"};
    fallback_findings()[signal] = {to_log_line(log_origin(), record),
                                   settings().quiet ? "" : render_text(record, false)};
  }
}

void write_fallback_finding(int signal) {
  const auto found = fallback_findings().find(signal);
  if (found == fallback_findings().end()) return;
  const Descriptor log(open(log_path().c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (log) write_all(*log, found->second.for_log);
  write_all(STDERR_FILENO, found->second.for_terminal);
}

}  // namespace clvet::crash
