#pragma once

#include "layer/runtime/call_frame.hpp"

namespace clvet::driver_queries {

template <class... Calls>
struct CallList {};

/// These are the core clGet*Info calls.
using QueryCalls =
    CallList<call::GetPlatformInfo, call::GetDeviceInfo, call::GetContextInfo, call::GetCommandQueueInfo,
             call::GetMemObjectInfo, call::GetImageInfo, call::GetPipeInfo, call::GetSamplerInfo, call::GetProgramInfo,
             call::GetProgramBuildInfo, call::GetKernelInfo, call::GetKernelArgInfo, call::GetKernelWorkGroupInfo,
             call::GetKernelSubGroupInfo, call::GetEventInfo, call::GetEventProfilingInfo>;

}  // namespace clvet::driver_queries
