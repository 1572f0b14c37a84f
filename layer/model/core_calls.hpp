// Some extension functions do just what a core call does. The checks hear of them as that call.
#pragma once

#include "layer/runtime/call_frame.hpp"

namespace clvet {

inline call::CreateBufferWithProperties as_core_call(const call::CreateBufferWithPropertiesINTEL& call) {
  return {call.context, call.properties, call.flags, call.size, call.host_ptr, call.errcode_ret};
}

inline call::GetKernelSuggestedLocalWorkSize as_core_call(const call::GetKernelSuggestedLocalWorkSizeKHR& call) {
  return {call.command_queue,      call.kernel,           call.work_dim,
          call.global_work_offset, call.global_work_size, call.suggested_local_work_size};
}

}  // namespace clvet
