#include "checks/calls/common/shared_rules.hpp"

#include <algorithm>
#include <bit>

#include "checks/calls/common/wording.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks {
namespace {

constexpr Rule kOneKernelAccess{
    "clCreateBuffer* clCreateSubBuffer clCreateImage* clSVMAlloc clGetSupportedImageFormats", CL_INVALID_VALUE,
    "CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY exclude each other"};
constexpr Rule kOneHostAccess{
    "clCreateBuffer* clCreateSubBuffer clCreateImage* clGetSupportedImageFormats", CL_INVALID_VALUE,
    "CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY and CL_MEM_HOST_NO_ACCESS exclude each other"};
constexpr Rule kUseStandsAlone{"clCreateBuffer* clCreateSubBuffer clCreateImage* clGetSupportedImageFormats",
                               CL_INVALID_VALUE,
                               "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR"};
constexpr Rule kNoSvmFlags{"clCreateBuffer* clCreateImage*", CL_INVALID_VALUE,
                           "the CL_MEM_SVM_ flags are for clSVMAlloc alone"};
constexpr Rule kHostPointerGoesWithFlag{
    "clCreateBuffer* clCreateImage*", CL_INVALID_HOST_PTR,
    "host_ptr must be given with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and be NULL without them"};
constexpr Rule kNoOwnHostPointer{"clCreateSubBuffer clCreateImage clCreateImageWithProperties", CL_INVALID_VALUE,
                                 "an object made from another inherits the CL_MEM_..._HOST_PTR flags, and must not "
                                 "name them"};
constexpr Rule kNoWiderAccess{"clCreateSubBuffer clCreateImage clCreateImageWithProperties", CL_INVALID_VALUE,
                              "an object made from another must not allow an access that the other forbids"};
constexpr Rule kKindOfMemory{
    "clEnqueue*Buffer* clEnqueue*Image* clEnqueueNativeKernel clCreateSubBuffer "
    "clGetImageInfo clGetPipeInfo",
    CL_INVALID_MEM_OBJECT, "buffers, images and pipes each have calls of their own"};

bool widens_access(cl_mem_flags flags, cl_mem_flags source) {
  const auto asks = [&](cl_mem_flags had, cl_mem_flags wanted) { return (source & had) != 0 && (flags & wanted) != 0; };
  return asks(CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE | CL_MEM_READ_ONLY) ||
         asks(CL_MEM_READ_ONLY, CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY) ||
         asks(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY) ||
         asks(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY);
}

std::string describe_property(uint64_t name) {
  const std::string_view known = core_enumerant(name);
  return known.empty() ? fmt::format("{:#x}", name) : std::string(known);
}

}  // namespace

void check_optional_list(Findings& out, const Rule& rule, std::string_view list_name, const void* list,
                         std::string_view count_name, uint64_t count) {
  if ((list == nullptr) == (count == 0)) return;
  Finding& finding =
      report(out, rule, "{} is {}, but {} is {}", count_name, count, list_name, list == nullptr ? "NULL" : "not NULL");
  finding.distinguish(list_name);
  if (count == 0) finding.advise("pass NULL when the list is empty, and its length when it is not");
}

bool check_required_list(Findings& out, const Rule& rule, std::string_view list_name, const void* list,
                         std::string_view count_name, uint64_t count) {
  if (count != 0) return require_pointer(out, rule, list_name, list);
  report(out, rule, "{} is 0", count_name);
  return false;
}

bool check_property_names(Findings& out, const Rule& rule, const PropertyList& list,
                          std::initializer_list<uint64_t> core_names) {
  for (auto each = list.properties.begin(); each != list.properties.end(); ++each) {
    const size_t index = 2 * (each - list.properties.begin());
    if (std::ranges::find(core_names, each->name) != core_names.end()) {
      if (std::ranges::find(list.properties.begin(), each, each->name, &PropertyList::Property::name) == each) continue;
      report(out, rule, "properties names {} twice", describe_property(each->name));
      return false;
    }
    if (may_be_extension_enumerant(each->name)) continue;
    report(out, rule, "properties[{}] is {}, which is no property of this call", index, describe_property(each->name))
        .advise("write the list as {{name, value, ..., 0}}{}", index > 0 ? "; is its closing 0 missing?" : "");
    return false;
  }
  if (!list.readable) {
    report(out, rule, "properties points to memory that cannot be read")
        .advise("pass the address of an array {{name, value, ..., 0}}, not the flags themselves");
  }
  return list.readable;
}

void check_first_property(Findings& out, const Rule& rule, const void* list) {
  PropertyList start(list);
  if (!start.properties.empty()) {
    start.properties.resize(1);
    start.readable = true;
  }
  check_property_names(out, rule, start, {});
}

void check_memory_flags(Findings& out, cl_mem_flags flags) {
  const auto conflict = [&](const Rule& rule) -> Finding& {
    return report(out, rule, "flags is {}", describe_memory_flags(flags));
  };
  if (std::popcount(flags & kKernelAccessFlags) > 1) {
    conflict(kOneKernelAccess).advise("for a kernel that reads and writes, give CL_MEM_READ_WRITE alone");
  }
  if (std::popcount(flags & kHostAccessFlags) > 1) conflict(kOneHostAccess);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0 && (flags & kHostPointerFlags) != CL_MEM_USE_HOST_PTR) {
    conflict(kUseStandsAlone);
  }
}

void check_host_pointer(Findings& out, cl_mem_flags flags, const void* host_pointer) {
  if ((flags & kSvmFlags) != 0) report(out, kNoSvmFlags, "flags is {}", describe_memory_flags(flags));
  const bool takes_pointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  if (takes_pointer == (host_pointer != nullptr)) return;
  Finding& finding = report(out, kHostPointerGoesWithFlag, "host_ptr is {}, but flags is {}",
                            takes_pointer ? "NULL" : "not NULL", describe_memory_flags(flags));
  finding.help = takes_pointer ? "pass the data, or drop the flag to get uninitialised memory"
                               : "add CL_MEM_COPY_HOST_PTR to start with a copy of that data";
}

void check_inherited_flags(Findings& out, cl_mem_flags flags, const Memory& source) {
  if ((flags & kHostPointerFlags) != 0) {
    report(out, kNoOwnHostPointer, "flags is {}", describe_memory_flags(flags))
        .about(source)
        .advise("pass 0 to inherit all of the flags of {}", source.describe());
  }
  if (widens_access(flags, source.flags)) {
    report(out, kNoWiderAccess, "flags is {}, but {} was made with {}", describe_memory_flags(flags), source.describe(),
           describe_memory_flags(source.flags))
        .about(source);
  }
}

const Memory* require_kind(Findings& out, const State& state, std::string_view name, cl_mem handle, MemoryKind kind) {
  const Memory& memory = *state.find<Memory>(handle);
  if (kind == MemoryKind::buffer ? memory.is_buffer() : memory.kind == kind) return &memory;
  const char* wanted = kind == MemoryKind::buffer ? "a buffer" : kind == MemoryKind::image ? "an image" : "a pipe";
  report(out, kKindOfMemory, "the argument '{}' is {}, not {}", name, memory.describe(), wanted)
      .about(memory)
      .distinguish(name);
  return nullptr;
}

}  // namespace clvet::checks
