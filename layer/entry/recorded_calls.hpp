// Turns each clCommand* call into the core call that does the same. Later versions of these functions have one more
// parameter, so they are told apart by the fields that all versions have.
#pragma once

#include "layer/track/command_buffers.hpp"

namespace clvet {

template <class Call>
track::Recording recording_of(const Call& call) {
  const cl_uint count = call.sync_point_wait_list != nullptr ? call.num_sync_points_in_wait_list : 0;
  return {call.command_buffer,
          call.command_queue,
          {call.sync_point_wait_list, count},
          call.sync_point,
          call.mutable_handle};
}

template <class Call>
CoreCommand core_command_of(const Call& call, cl_command_queue queue) {
  using namespace call;
  if constexpr (requires { call.kernel; }) {
    return EnqueueNDRangeKernel{
        queue, call.kernel, call.work_dim, call.global_work_offset, call.global_work_size, call.local_work_size};
  } else if constexpr (requires { call.src_row_pitch; }) {
    return EnqueueCopyBufferRect{
        queue,       call.src_buffer,    call.dst_buffer,      call.src_origin,    call.dst_origin,
        call.region, call.src_row_pitch, call.src_slice_pitch, call.dst_row_pitch, call.dst_slice_pitch};
  } else if constexpr (requires { call.src_offset + call.dst_offset; }) {
    return EnqueueCopyBuffer{queue, call.src_buffer, call.dst_buffer, call.src_offset, call.dst_offset, call.size};
  } else if constexpr (requires { call.src_offset; }) {
    return EnqueueCopyBufferToImage{queue,           call.src_buffer, call.dst_image,
                                    call.src_offset, call.dst_origin, call.region};
  } else if constexpr (requires { call.dst_offset; }) {
    return EnqueueCopyImageToBuffer{queue,           call.src_image, call.dst_buffer,
                                    call.src_origin, call.region,    call.dst_offset};
  } else if constexpr (requires { call.src_image; }) {
    return EnqueueCopyImage{queue, call.src_image, call.dst_image, call.src_origin, call.dst_origin, call.region};
  } else if constexpr (requires { call.fill_color; }) {
    return EnqueueFillImage{queue, call.image, call.fill_color, call.origin, call.region};
  } else if constexpr (requires { call.buffer; }) {
    return EnqueueFillBuffer{queue, call.buffer, call.pattern, call.pattern_size, call.offset, call.size};
  } else if constexpr (requires { call.svm_ptr; }) {
    return EnqueueSVMMemFill{queue, call.svm_ptr, call.pattern, call.pattern_size, call.size};
  } else {
    return EnqueueSVMMemcpy{queue, CL_FALSE, call.dst_ptr, call.src_ptr, call.size};
  }
}

}  // namespace clvet
