#include "layer/report/recent_findings.hpp"

#include <array>
#include <deque>
#include <mutex>

#include "common/base/forever.hpp"
#include "layer/model/events.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::recent_findings {
namespace {

constexpr size_t kTextsKept = 64;

struct Latest {
  size_t count = 0;
  std::deque<std::string> texts;
};

struct History {
  ForkSafeMutex mutex{LockRank::inner};
  std::array<Latest, 3> by_severity;
};

History& history() {
  static Forever<History> instance;
  return *instance;
}

void remember(FindingLogged& event) {
  const std::lock_guard lock(history().mutex);
  Latest& latest = history().by_severity[static_cast<size_t>(event.record.severity)];
  latest.texts.push_back(render_text(event.record, false));
  ++latest.count;
  if (latest.texts.size() > kTextsKept) latest.texts.pop_front();
}

void forget(Forked& /*event*/) {
  const std::lock_guard lock(history().mutex);
  history().by_severity = {};
}

}  // namespace

size_t count_of(Severity severity) {
  const std::lock_guard lock(history().mutex);
  return history().by_severity[static_cast<size_t>(severity)].count;
}

std::string text_of(Severity severity, size_t index) {
  const std::lock_guard lock(history().mutex);
  const Latest& latest = history().by_severity[static_cast<size_t>(severity)];
  const size_t first_kept = latest.count - latest.texts.size();
  return index >= first_kept && index < latest.count ? latest.texts[index - first_kept] : "";
}

void install() {
  history();  // its mutex must not be made while another is held
  observe(remember);
  observe(forget);
}

}  // namespace clvet::recent_findings
