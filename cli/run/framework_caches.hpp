// A framework that loads kernels from its cache of binaries passes no source, and then no kernel can be checked. So
// under `clvet run` it gets a private cache, which holds only binaries that clvet saw made, or none at all.
#pragma once

#include "cli/support/variables.hpp"
#include "common/formats/log_format.hpp"

namespace clvet::cli {

/// Returns the switches of the frameworks that clvet knows, and makes the folders that they name.
Variables framework_cache_variables();

/// If a run met a binary that clvet did not know, the next run starts with empty private caches.
void renew_framework_caches_if_stale(const SummaryRecord& summary);

}  // namespace clvet::cli
