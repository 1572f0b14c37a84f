// The pointers from the extension look-up would lead straight to the driver, so each is replaced by one to the wrapper.
#pragma once

#include "layer/runtime/call_frame.hpp"

namespace clvet {

void* look_up_extension(call::GetExtensionFunctionAddress call, const Dispatch& next);
void* look_up_extension(call::GetExtensionFunctionAddressForPlatform call, const Dispatch& next);

}  // namespace clvet
