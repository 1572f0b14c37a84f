#include "layer/entry/lifecycle.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "layer/log/emit.hpp"
#include "layer/log/output.hpp"
#include "layer/log/shield.hpp"
#include "layer/log/tally.hpp"
#include "layer/support/observers.hpp"
#include "layer/support/settings.hpp"
#include "layer/support/uncancellable.hpp"

// Each layer/NAME/install.cpp defines clvet::NAME::install(), which registers that subsystem's observers.
#define CLVET_SUBSYSTEM(name) \
  namespace clvet::name {     \
  void install();             \
  }
#include "generated/subsystem_list.inc"
#undef CLVET_SUBSYSTEM

namespace clvet {
namespace {

constinit std::mutex starting;
constinit bool installed = false;

void install_everything(const Dispatch& next) {
  set_fallback_driver(next);
  load_unwinder();
  if (current_region() == 0) set_region(settings().region);
  for (const std::string& complaint : settings_complaints()) warn(complaint);
  for (const std::string& error : suppressions().errors) warn(error);
  register_checks();
#define CLVET_SUBSYSTEM(name) name::install();
#include "generated/subsystem_list.inc"
#undef CLVET_SUBSYSTEM
}

void start_afresh_after_fork() {
  forget_findings();
  reset_tallies();
  {
    const LockedState state;
    state->mark_all_inherited();
    state->downloads.clear();
  }
  notify(Forked{});
}

void in_child_of_fork() {
  new (&starting) std::mutex;
  process_started = false;
}

void finish_process(int status, void* /*unused*/) {
  if (!process_started) return;
  bool failed = false;
  shield([&] {
    if (!has_given_up()) announce(ProcessExit{});
    notify(Exiting{});
    log_final_repeats();
    const SummaryRecord summary = current_summary();
    write_log(to_log_line(log_origin(), summary));
    if (!settings().quiet) print(render_summary(summary, prints_color()));
    failed = fails(summary, settings().fail_on);
  });
  // `clvet run` judges from the log, which it cannot do for what is missing there.
  const bool judged_elsewhere = settings().supervised && !log_has_gaps();
  if (status != 0 || !failed || judged_elsewhere || !settings().error_exitcode) return;
  // glibc runs the remaining handlers, flushes the streams, and takes the status of the innermost exit().
  std::exit(*settings().error_exitcode);
}

}  // namespace

void on_library_load() {
  shield(join_run);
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
  shield([&] {
    open_log();
    if (std::exchange(installed, true)) {
      start_afresh_after_fork();
    } else {
      install_everything(next);
    }
    log_start();
  });
  process_started.store(true, std::memory_order_release);
}

}  // namespace clvet
