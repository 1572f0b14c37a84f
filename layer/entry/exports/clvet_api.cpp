// clvet.h and the pytest plugin look these functions up by name. Their signatures never change.
#include <cstdio>

#include "clvet/clvet.h"
#include "layer/entry/annotations.hpp"
#include "layer/entry/lifecycle.hpp"
#include "layer/launch/twin/pending.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/recent_findings.hpp"

namespace {

bool is_severity(int value) { return value >= CLVET_NOTES && value <= CLVET_ERRORS; }
const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

static_assert(static_cast<int>(clvet::Severity::note) == CLVET_NOTES &&
              static_cast<int>(clvet::Severity::error) == CLVET_ERRORS);

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void clvet_layer_name(const void* object, const char* name) {
  clvet::catch_exceptions([&] { clvet::annotate::name_object(object, or_empty(name)); });
}

void clvet_layer_region_begin(const char* name) {
  clvet::catch_exceptions([&] { clvet::annotate::begin_region(or_empty(name)); });
}

void clvet_layer_region_end() { clvet::catch_exceptions(clvet::annotate::end_region); }

void clvet_layer_region_reset(const char* name) {
  clvet::catch_exceptions([&] { clvet::annotate::reset_region(or_empty(name)); });
}

void clvet_layer_pause(const char* id) {
  clvet::catch_exceptions([&] { clvet::annotate::set_paused(or_empty(id), true); });
}

void clvet_layer_resume(const char* id) {
  clvet::catch_exceptions([&] { clvet::annotate::set_paused(or_empty(id), false); });
}

void clvet_layer_collect() {
  if (clvet::process_started) clvet::catch_exceptions(clvet::twin::collect_now);
}

size_t clvet_layer_count(int severity) {
  size_t count = 0;
  if (is_severity(severity))
    clvet::catch_exceptions([&] { count = clvet::recent_findings::count_of(static_cast<clvet::Severity>(severity)); });
  return count;
}

size_t clvet_layer_describe(int severity, size_t index, char* text, size_t size) {
  size_t length = 0;
  if (!is_severity(severity)) return 0;
  clvet::catch_exceptions([&] {
    length = std::snprintf(text, size, "%s",
                           clvet::recent_findings::text_of(static_cast<clvet::Severity>(severity), index).c_str());
  });
  return length;
}

}  // extern "C"
#pragma GCC visibility pop
