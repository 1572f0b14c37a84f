#include "layer/launch/twin/crash_collector.hpp"

#include <poll.h>
#include <semaphore.h>

#include <atomic>

#include "layer/launch/twin/pending.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::twin {
namespace {

enum class CollectorStage : uint8_t { absent, starting, ready, finished };

constexpr int kCollectorPollMs = 5;
constexpr int kCollectorLimitMs = 3'000;

constinit std::atomic<CollectorStage> collector_stage{CollectorStage::absent};
constinit sem_t crash_happened{};

void collect_at_crash() {
  while (sem_wait(&crash_happened) != 0) {
  }
  const Inside inside;
  catch_exceptions(collect_before_death);
  collector_stage = CollectorStage::finished;
}

}  // namespace

void start_crash_collector() {
  if (collector_stage != CollectorStage::absent) return;
  CollectorStage expected = CollectorStage::absent;
  if (!collector_stage.compare_exchange_strong(expected, CollectorStage::starting)) return;
  sem_init(&crash_happened, 0, 0);
  collector_stage = start_own_thread(collect_at_crash) ? CollectorStage::ready : CollectorStage::finished;
}

void forget_crash_collector() { collector_stage = CollectorStage::absent; }

void run_crash_collector() {
  if (collector_stage != CollectorStage::ready || !has_unread_reports()) return;
  sem_post(&crash_happened);
  for (int waited = 0; waited < kCollectorLimitMs && collector_stage == CollectorStage::ready;
       waited += kCollectorPollMs) {
    poll(nullptr, 0, kCollectorPollMs);
  }
}

}  // namespace clvet::twin
