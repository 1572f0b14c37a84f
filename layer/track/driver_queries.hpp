#pragma once

namespace clvet::driver_queries {

/// Starts asking the driver what the checks need to know.
void install();

}  // namespace clvet::driver_queries
