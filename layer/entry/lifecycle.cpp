#include "layer/entry/lifecycle.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "checks/registry.hpp"
#include "common/base/uncancellable.hpp"
#include "layer/entry/subsystems.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/log_file.hpp"
#include "layer/report/report.hpp"
#include "layer/report/run.hpp"
#include "layer/report/suppression_file.hpp"
#include "layer/report/tally.hpp"
#include "layer/report/terminal.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/lifetimes.hpp"

namespace clvet {
namespace {

// It is not held across fork, because the work under it registers fork handlers. The child makes a new one instead.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): The compiler initialises it.
constinit RankedMutex starting{LockRank::startup};
constinit bool installed = false;

void install_everything(const Dispatch& next) {
  set_fallback_driver(next);
  load_unwinder();
  prepare_for_foreign_unwinding();
  if (current_region() == 0) set_region(settings().region);
  for (const std::string& complaint : settings_complaints()) warn(complaint);
  for (const std::string& error : suppressions().errors) warn(error);
  register_checks();
  install_subsystems();
  if (!settings().prepared_launches) forbid_repeats();
}

void start_afresh_after_fork() {
  forget_findings();
  reset_tallies();
  track::inherit_objects();
  notify_observers(Forked{});
}

void in_child_of_fork() {
  new (&starting) RankedMutex(LockRank::startup);
  process_started = false;
  takes_repeats = false;
}

void finish_process(int status, void* /*unused*/) {
  if (!process_started) return;
  bool failed = false;
  catch_exceptions([&] {
    if (!has_given_up()) check_and_report(ProcessExit{});
    notify_observers(Exiting{});
    log_final_repeats();
    const SummaryRecord summary = current_summary();
    write_log(to_log_line(log_origin(), summary));
    if (!settings().quiet) print(render_summary(summary, prints_color()));
    failed = fails(summary, settings().fail_on);
  });
  // `clvet run` judges from the log, which it cannot do for what is missing there.
  const bool judged_elsewhere = settings().supervised && !log_lost_records();
  if (status != 0 || !failed || judged_elsewhere || !settings().error_exitcode) return;
  // glibc runs the remaining handlers, flushes the streams, and takes the status of the innermost exit().
  std::exit(*settings().error_exitcode);
}

}  // namespace

void on_library_load() {
  catch_exceptions(join_run);
  pthread_atfork(nullptr, nullptr, in_child_of_fork);
}

void on_library_unload() {
  // A handler added now runs after the destructors of all other libraries, which may still release objects.
  on_exit(finish_process, nullptr);
}

void start_process(const Dispatch& next) {
  const Uncancellable uncancellable;
  const std::lock_guard lock(starting);
  if (process_started) return;
  catch_exceptions([&] {
    open_log();
    if (std::exchange(installed, true)) {
      start_afresh_after_fork();
    } else {
      install_everything(next);
    }
    log_start();
  });
  takes_repeats = !are_repeats_forbidden && !has_given_up();
  process_started.store(true, std::memory_order_release);
}

}  // namespace clvet
