#include "layer/entry/subsystems.hpp"

#include "layer/host/guard/install.hpp"
#include "layer/host/install.hpp"
#include "layer/host/types/uploads.hpp"
#include "layer/launch/twin/install.hpp"
#include "layer/postmortem/crash/install.hpp"
#include "layer/postmortem/recorder/install.hpp"
#include "layer/postmortem/watchdog/install.hpp"
#include "layer/report/recent_findings.hpp"
#include "layer/results/install.hpp"
#include "layer/runtime/python/python_frames.hpp"
#include "layer/track/callbacks.hpp"
#include "layer/track/driver_queries.hpp"
#include "layer/track/inferred_types.hpp"
#include "layer/track/target_builds.hpp"

namespace clvet {

// The observers of an event run in the order of this list.
void install_subsystems() {
  python::install();
  recent_findings::install();
  // This reads a mapping that is being unmapped, so it precedes the guards, which take the mapping's pages away.
  inferred_types::install();
  // The signal handlers must be in place before the guards protect a page.
  crash::install();
  results::install_before_guards();
  guard::install();
  host::install();
  host::install_uploads();
  driver_queries::install();
  target_builds::install();
  track::install_callbacks();
  // The recorder notes a call before twins read their reports, so that it shows what a crash there interrupted.
  recorder::install();
  twin::install();
  watchdog::install();
  results::install_after_guards();
}

}  // namespace clvet
