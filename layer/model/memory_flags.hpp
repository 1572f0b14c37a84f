#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include "common/api/opencl.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet {

inline constexpr cl_mem_flags kKernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
inline constexpr cl_mem_flags kHostAccessFlags = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags kHostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
inline constexpr cl_mem_flags kSvmFlags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
inline constexpr cl_mem_flags kCoreMemoryFlags =
    kKernelAccessFlags | kHostAccessFlags | kHostPointerFlags | kSvmFlags | CL_MEM_KERNEL_READ_AND_WRITE;

/// Says whether host_ptr is the memory itself. Under a vendor's flag it may be a structure that describes the memory.
inline bool is_plain_host_pointer(cl_mem_flags flags) {
  constexpr cl_mem_flags kVendorFlags = ~cl_mem_flags{0} << 16;
  return (flags & kVendorFlags) == 0;
}

/// Says whether the list has a property that may bring the memory from elsewhere. Those that only place it do not.
inline bool may_import_memory(const cl_mem_properties* properties) {
  constexpr std::array<uint64_t, 3> kPlacements{CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_MEM_CHANNEL_INTEL,
                                                CL_MEM_ALLOC_BUFFER_LOCATION_INTEL};
  for (; properties != nullptr; properties += 2) {
    const std::optional<cl_mem_properties> name = try_read<cl_mem_properties>(properties);
    if (name == 0U) break;
    if (!name || std::ranges::count(kPlacements, *name) == 0) return true;
  }
  return false;
}

/// Says whether flags or properties of an extension may give the other arguments a new meaning.
inline bool is_extended(cl_mem_flags flags, const cl_mem_properties* properties) {
  return (flags & ~kCoreMemoryFlags) != 0 || may_import_memory(properties);
}

}  // namespace clvet
