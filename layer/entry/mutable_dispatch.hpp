// Follows the changes to the launches of a command buffer, and proves those launches again.
#pragma once

#include "layer/model/command_buffer.hpp"

namespace clvet {

cl_int update_commands(call::UpdateMutableCommandsKHR call, const Dispatch& next);

/// An SVM argument is only an address. If its allocation is gone, this points it at the one that lies there now.
void rebind_addresses(const void* command_buffer, CommandBuffer& buffer);

}  // namespace clvet
