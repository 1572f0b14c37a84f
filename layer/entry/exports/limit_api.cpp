// clvet.h and the Python package look this function up by name. Its signature never changes.
#include <cstddef>

#include "layer/entry/lifecycle.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/track/limits.hpp"

extern "C" [[gnu::visibility("default")]] void clvet_layer_limit(const void* object, size_t offset, size_t size) {
  if (!clvet::process_started || clvet::has_given_up()) return;
  clvet::catch_exceptions([&] { clvet::track::declare_limit(object, offset, size); });
}
