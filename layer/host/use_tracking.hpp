// These observers record which host memory each command and each new object uses.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::host {

void record_uses_of_command(Enqueued& event);
void record_use_of_object(ObjectCreated& event);

/// The child of a fork calls this, because the parent's commands do not run there.
void forget_memory_uses();

/// This is false in the many programs that give OpenCL only heap and stack memory, which spares their munmap the lock.
bool has_uses_of_mapped_pages();

}  // namespace clvet::host
