#include "checks/calls/common/transfer_rules.hpp"

#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"

namespace clvet::checks {
namespace {

constexpr Rule kPointerGiven{
    "clEnqueueRead* clEnqueueWrite* clEnqueueFill* clEnqueueCopyBufferRect clEnqueueCopy*Image* "
    "clEnqueueMapImage clEnqueueSVMMem*",
    CL_INVALID_VALUE, "the pointers to data, patterns, origins and regions must not be NULL"};
constexpr Rule kRegionNotEmpty{"clEnqueue*BufferRect clEnqueue*Image*", CL_INVALID_VALUE,
                               "no element of region may be 0"};
constexpr Rule kInvalidateStandsAlone{"clEnqueueMap* clEnqueueSVMMap", CL_INVALID_VALUE,
                                      "CL_MAP_WRITE_INVALIDATE_REGION excludes CL_MAP_READ and CL_MAP_WRITE"};
constexpr Rule kHostMayAccess{"clEnqueueRead* clEnqueueWrite* clEnqueueMap*", CL_INVALID_OPERATION,
                              "the host must keep to an object's CL_MEM_HOST_ flags"};

}  // namespace

bool require_transfer_pointer(Findings& out, std::string_view name, const void* pointer) {
  return require_pointer(out, kPointerGiven, name, pointer);
}

bool check_region(Findings& out, const size_t* region) {
  if (!require_transfer_pointer(out, "region", region)) return false;
  if (region[0] != 0 && region[1] != 0 && region[2] != 0) return true;
  report(out, kRegionNotEmpty, "region is {}", describe_triple(region))
      .advise("a region has three elements, and 1 for each dimension that is not used");
  return false;
}

bool check_map_flags(Findings& out, cl_map_flags flags) {
  if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0 || (flags & (CL_MAP_READ | CL_MAP_WRITE)) == 0) return true;
  report(out, kInvalidateStandsAlone, "the flags are {}", describe_flags("cl_map_flags", flags));
  return false;
}

void check_host_access(Findings& out, const Memory& memory, cl_map_flags access) {
  const cl_mem_flags allowed = memory.flags & kHostAccessFlags;
  if (allowed == 0) return;
  const bool bad_read = (access & CL_MAP_READ) != 0 && allowed != CL_MEM_HOST_READ_ONLY;
  const bool bad_write =
      (access & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0 && allowed != CL_MEM_HOST_WRITE_ONLY;
  if (!bad_read && !bad_write) return;
  report(out, kHostMayAccess, "the host {} {}, which was made with {}", bad_read ? "reads" : "writes",
         memory.describe(), describe_memory_flags(allowed))
      .advise("drop that flag; CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY are the ones that restrict kernels")
      .about(memory);
}

}  // namespace clvet::checks
