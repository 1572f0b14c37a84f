// Keeps the latest findings, so that a test framework can quote them.
#include <array>
#include <deque>
#include <mutex>

#include "layer/annotate/annotations.hpp"
#include "layer/log/emit.hpp"
#include "layer/state/events.hpp"
#include "layer/support/forever.hpp"
#include "layer/support/fork_safe_mutex.hpp"
#include "layer/support/observers.hpp"

namespace clvet::annotate {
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

void remember(Published& event) {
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

}  // namespace clvet::annotate
