// Only the pytest plugin looks this function up. Its signature never changes.
#include "layer/report/internal_error.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/thread.hpp"

extern "C" __attribute__((visibility("default"))) void clvet_layer_log_progress() {
  if (clvet::process_started) clvet::catch_exceptions(clvet::log_progress);
}
