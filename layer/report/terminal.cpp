#include "layer/report/terminal.hpp"

#include <unistd.h>

#include "common/base/forever.hpp"
#include "layer/report/sinks.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

spdlog::level::level_enum log_level_of(Severity severity) {
  if (severity == Severity::error) return spdlog::level::err;
  return severity == Severity::warning ? spdlog::level::warn : spdlog::level::info;
}

spdlog::level::level_enum lowest_level_to_print() {
  if (settings().quiet) return spdlog::level::off;
  return log_level_of(settings().notes ? Severity::note : Severity::warning);
}

}  // namespace

void print(std::string_view text) {
  static Forever<spdlog::logger> logger(make_logger("terminal", std::make_shared<StderrSink>()));
  logger->log(spdlog::level::info, spdlog::string_view_t(text));
}

void warn(std::string_view message) {
  static Forever<spdlog::logger> logger(
      make_logger("warnings", std::make_shared<StderrSink>("clvet: warning: ", "\n")));
  logger->log(spdlog::level::warn, spdlog::string_view_t(message));
}

void print_finding(const FindingRecord& finding) {
  static Forever<spdlog::logger> logger(
      make_logger("findings", std::make_shared<StderrSink>(), lowest_level_to_print()));
  const spdlog::level::level_enum level = log_level_of(finding.severity);
  if (!logger->should_log(level)) return;
  const std::string text = render_text(finding, prints_color());
  logger->log(level, spdlog::string_view_t(text));
}

bool prints_color() { return settings().colors(STDERR_FILENO); }

}  // namespace clvet
