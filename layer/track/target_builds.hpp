#pragma once

namespace clvet::target_builds {

/// If there is a target, starts reading each source that the driver builds as the target's compiler would.
void install();

}  // namespace clvet::target_builds
