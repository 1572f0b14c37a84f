#include "layer/track/analysis/analysis.hpp"

#include <linux/close_range.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <mutex>

#include "common/base/forever.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/thread.hpp"
#include "layer/track/analysis/helper_client.hpp"

namespace clvet {
namespace {

constexpr int kMaxWorkers = 2;

/// Its mutex also guards every analysis's progress.
struct Backlog {
  ForkSafeMutex mutex{LockRank::inner};
  std::deque<std::weak_ptr<Analysis>> waiting;
  int workers = 0;
};

Backlog& backlog() {
  static Forever<Backlog> instance;
  return *instance;
}

}  // namespace

struct Analysis::Progress {
  pid_t asked_by = 0;  // a process, so that the child of a fork does not wait for its parent's thread
  std::shared_future<void> answered;
  std::optional<HelperResponse> first_response;

  bool finished = false;
  std::string failure;
  std::shared_ptr<const ProgramInfo> program;
  std::map<std::string, std::string> unread_kernels;
  std::vector<UnitReading> readings;
  std::map<std::string, std::shared_ptr<const KernelModel>> models;
};

Analysis::Analysis(std::shared_ptr<const Sources> sources, CompilerTarget target)
    : sources_(std::move(sources)), target_(std::move(target)), progress_(std::make_unique<Progress>()) {}

Analysis::~Analysis() = default;

void Analysis::start() {
  Backlog& queue = backlog();
  const std::lock_guard lock(queue.mutex);
  // Whoever needs an answer first asks for it, so the backlog may be cut short.
  if (queue.workers < kMaxWorkers && start_own_thread(work_through_backlog)) ++queue.workers;
  std::erase_if(queue.waiting, [](const auto& analysis) { return analysis.expired(); });
  if (queue.workers > 0) queue.waiting.push_back(weak_from_this());
}

void Analysis::work_through_backlog() {
  // The thread takes its own table of descriptors, since the application may close all of its descriptors meanwhile.
  syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, CLOSE_RANGE_UNSHARE);
  Backlog& queue = backlog();
  std::unique_lock lock(queue.mutex);
  while (!queue.waiting.empty()) {
    std::shared_ptr<Analysis> next = queue.waiting.front().lock();
    queue.waiting.pop_front();
    lock.unlock();
    if (next) next->ask_once();
    next.reset();
    lock.lock();
  }
  --queue.workers;
}

void Analysis::ask_once() {
  std::promise<void> answered;
  {
    const std::lock_guard lock(backlog().mutex);
    if (progress_->finished || progress_->asked_by == getpid()) return;
    progress_->asked_by = getpid();
    progress_->answered = answered.get_future();
  }
  HelperResponse response;
  try {
    response = ask_for_analysis(*sources_, target_);
  } catch (const std::exception& error) {
    response.failure = error.what();
  }
  const std::lock_guard lock(backlog().mutex);
  progress_->first_response = std::move(response);
  answered.set_value();
}

void Analysis::finish(cl_context context) {
  ask_once();
  std::unique_lock lock(backlog().mutex);
  if (progress_->finished) return;
  const std::shared_future<void> answered = progress_->answered;
  lock.unlock();
  answered.wait();
  lock.lock();
  if (progress_->finished) return;

  HelperResponse response;
  if (progress_->first_response->outcome == HelperResponse::Outcome::needs_answers) {
    response = *progress_->first_response;
    lock.unlock();
    response = supply_answers(std::move(response), *sources_, target_, context);
    lock.lock();
    if (progress_->finished) return;
  } else {
    response = std::move(*progress_->first_response);
  }
  progress_->finished = true;
  progress_->first_response.reset();
  progress_->failure = std::move(response.failure);
  progress_->unread_kernels = std::move(response.unread_kernels);
  progress_->readings = std::move(response.readings);
  if (response.outcome == HelperResponse::Outcome::done) {
    progress_->program = std::make_shared<const ProgramInfo>(std::move(response.program));
  }
}

OrUnchecked<std::shared_ptr<const KernelModel>> Analysis::model_of(const std::string& kernel, cl_context context) {
  finish(context);
  const std::lock_guard lock(backlog().mutex);
  const auto& program = progress_->program;
  if (!program) return Unchecked{Unchecked::Cause::analysis_failed, progress_->failure};
  if (const auto unread = progress_->unread_kernels.find(kernel); unread != progress_->unread_kernels.end()) {
    return Unchecked{Unchecked::Cause::analysis_failed, unread->second};
  }
  if (const auto known = progress_->models.find(kernel); known != progress_->models.end()) return known->second;
  const auto info = std::ranges::find(program->kernels, kernel, &KernelInfo::name);
  if (info == program->kernels.end()) return Unchecked{Unchecked::Cause::kernel_not_in_source};
  const bool is_deep = settings().mode == Mode::deep;
  const proof::Prover::Options options{.find_exclusive = is_deep,
                                       .proves_deep_checks = is_deep && settings().proofs,
                                       .finds_races = is_enabled(CheckId::data_race) && settings().proofs};
  const auto explain = [analysis = weak_from_this(), kernel] {
    const std::shared_ptr<Analysis> self = analysis.lock();
    if (!self) return Explanation();
    return ask_again({.explained_kernel = kernel}, *self->sources_, self->target_, self->progress_->readings)
        .explanation;
  };
  return progress_->models[kernel] = std::make_shared<KernelModel>(program, *info, options, explain);
}

std::shared_ptr<const Sources> Analysis::sources_with_headers(cl_context context) {
  finish(context);
  if (progress_->readings.empty()) return nullptr;
  auto sources = std::make_shared<Sources>(*sources_);
  for (size_t unit = 0; unit < sources->units.size(); ++unit) {
    if (!sources->units[unit].files) sources->units[unit].files = progress_->readings[unit].files;
  }
  return sources;
}

HelperResponse Analysis::twin_source(const TwinRequest& twin, cl_context context) {
  finish(context);
  return ask_again({.twin = twin}, *sources_, target_, progress_->readings);
}

}  // namespace clvet
