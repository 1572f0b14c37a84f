// The extension look-up. Its pointers would lead straight to the driver, so they are wrapped.
#pragma once

#include "layer/runtime/call_frame.hpp"

namespace clvet::track {

void* forward(const call::GetExtensionFunctionAddress& call, const Dispatch& next);
void* forward(const call::GetExtensionFunctionAddressForPlatform& call, const Dispatch& next);

}  // namespace clvet::track
