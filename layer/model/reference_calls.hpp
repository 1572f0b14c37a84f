#pragma once

#include "common/api/calls.hpp"

namespace clvet {

constexpr bool is_retain(CallId call) {
  using enum CallId;
  return call == RetainContext || call == RetainCommandQueue || call == RetainMemObject || call == RetainSampler ||
         call == RetainProgram || call == RetainKernel || call == RetainEvent || call == RetainDevice ||
         call == RetainDeviceEXT;
}

constexpr bool is_release(CallId call) {
  using enum CallId;
  return call == ReleaseContext || call == ReleaseCommandQueue || call == ReleaseMemObject || call == ReleaseSampler ||
         call == ReleaseProgram || call == ReleaseKernel || call == ReleaseEvent || call == ReleaseDevice ||
         call == ReleaseDeviceEXT;
}

}  // namespace clvet
