#pragma once

namespace clvet {

/// Registers the hooks of every enabled check. It is called once, when the layer starts.
void register_checks();

}  // namespace clvet
