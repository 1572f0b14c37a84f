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

spdlog::logger& logger_of_findings() {
  static Forever<spdlog::logger> logger(
      make_logger("findings", std::make_shared<StderrSink>(), lowest_level_to_print()));
  return *logger;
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
  const spdlog::level::level_enum level = log_level_of(finding.severity);
  if (!logger_of_findings().should_log(level)) return;
  const std::string text = render_text(finding, prints_color());
  logger_of_findings().log(level, spdlog::string_view_t(text));
}

void print_follow_on(const FindingRecord& finding, std::string_view id_of_cause) {
  const std::string text =
      fmt::format("  {}, from the {} above\n", render_follow_on(finding, prints_color()), id_of_cause);
  logger_of_findings().log(log_level_of(finding.severity), spdlog::string_view_t(text));
}

bool prints_color() { return settings().colors(STDERR_FILENO); }

}  // namespace clvet
