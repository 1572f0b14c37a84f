// These rules cover the making of buffers, sub-buffers, pipes and SVM allocations.
#include <algorithm>
#include <bit>

#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"
#include "common/base/text.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks::invalid_argument::buffers {
namespace {

constexpr Rule kBufferSize{"clCreateBuffer* clCreateSubBuffer", CL_INVALID_BUFFER_SIZE,
                           "a buffer's size must be from 1 to CL_DEVICE_MAX_MEM_ALLOC_SIZE"};
constexpr Rule kInsideSvm{"clCreateBuffer*", CL_INVALID_BUFFER_SIZE,
                          "a buffer must not be larger than the SVM allocation that it is made from"};
constexpr Rule kMemoryProperties{"clCreateBufferWithProperties", CL_INVALID_PROPERTY,
                                 "properties must be a list of memory properties, which only extensions define"};
constexpr Rule kParentIsBuffer{"clCreateSubBuffer", CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers"};
constexpr Rule kRegionGiven{"clCreateSubBuffer", CL_INVALID_VALUE,
                            "a sub-buffer is described by CL_BUFFER_CREATE_TYPE_REGION and a cl_buffer_region"};
constexpr Rule kRegionInside{"clCreateSubBuffer", CL_INVALID_VALUE, "a sub-buffer must lie inside its buffer"};
constexpr Rule kOriginAligned{"clCreateSubBuffer", CL_MISALIGNED_SUB_BUFFER_OFFSET,
                              "a sub-buffer's origin must be a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN, which counts "
                              "bits"};
constexpr Rule kPipeArguments{
    "clCreatePipe", CL_INVALID_VALUE,
    "a pipe takes no properties, and no flags but CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS"};
constexpr Rule kPipeSize{"clCreatePipe", CL_INVALID_PIPE_SIZE,
                         "a pipe needs at least one packet, of 1 to CL_DEVICE_PIPE_MAX_PACKET_SIZE bytes"};
constexpr Rule kSvmFlagsValid{"clSVMAlloc", CL_SUCCESS,
                              "SVM takes a kernel access flag, CL_MEM_SVM_FINE_GRAIN_BUFFER, and with that "
                              "CL_MEM_SVM_ATOMICS"};
constexpr Rule kSvmSize{"clSVMAlloc", CL_SUCCESS,
                        "an SVM allocation's size must be from 1 to CL_DEVICE_MAX_MEM_ALLOC_SIZE"};
constexpr Rule kSvmAlignment{"clSVMAlloc", CL_SUCCESS, "alignment must be 0 or a power of two"};

void check_size(Findings& out, const Rule& rule, const Context& context, uint64_t size) {
  if (size == 0) {
    report(out, rule, "size is 0").advise("an empty array needs no memory object: pass NULL to the kernel instead");
    return;
  }
  uint64_t limit = 0;
  for (const auto& device : context.devices) {
    limit = std::max(limit, device->limits.max_allocation);
    if (size <= limit || device->limits.max_allocation == 0) return;
  }
  report(out, rule, "size is {}, and the device allows {} in one allocation", describe_size(size),
         counted(limit, "byte"))
      .advise("{}", static_cast<int64_t>(size) < 0 ? "the size is negative: did an int overflow while computing it?"
                                                   : "split the data over several allocations");
}

void check_buffer(const call::CreateBufferWithProperties& call, const State& state, Findings& out) {
  check_memory_flags(out, call.flags);
  if (is_extended(call.flags, call.properties)) return;
  check_host_pointer(out, call.flags, call.host_ptr);
  check_size(out, kBufferSize, *state.find<Context>(call.context), call.size);
  if (call.host_ptr == nullptr) return;
  const std::shared_ptr<const Memory>& svm = state.find_svm(call.host_ptr);
  const uint64_t offset = svm ? to_word(call.host_ptr) - to_word(svm->handle) : 0;
  if (svm && call.size > svm->size - offset) {
    report(out, kInsideSvm, "size is {}, but {} has {} from host_ptr on", call.size, svm->describe(),
           counted(svm->size - offset, "byte"))
        .about(*svm);
  }
}

void on_buffer(const call::CreateBuffer& call, const State& state, Findings& out) {
  check_buffer({call.context, nullptr, call.flags, call.size, call.host_ptr}, state, out);
}

void on_buffer_with_properties(const call::CreateBufferWithProperties& call, const State& state, Findings& out) {
  check_first_property(out, kMemoryProperties, call.properties);
  check_buffer(call, state, out);
}

void check_alignment(Findings& out, const Memory& parent, uint64_t origin) {
  cl_uint finest = UINT32_MAX;
  for (const auto& device : parent.context->devices) {
    const cl_uint alignment = device->limits.base_alignment;
    if (alignment == 0 || origin % alignment == 0) return;
    finest = std::min(finest, alignment);
  }
  report(out, kOriginAligned, "origin {} is not a multiple of {} bytes ({} bits)", origin, finest, 8 * finest)
      .advise("start it at {}, and give the kernel the other {} as an offset", origin - origin % finest,
              counted(origin % finest, "byte"))
      .about(parent);
}

void on_sub_buffer(const call::CreateSubBuffer& call, const State& state, Findings& out) {
  const Memory* parent = require_kind(out, state, "buffer", call.buffer, MemoryKind::buffer);
  if (parent == nullptr) return;
  if (parent->kind == MemoryKind::sub_buffer) {
    report(out, kParentIsBuffer, "buffer is {}", parent->describe())
        .advise("make it from {}, and add the two origins", parent->source()->describe())
        .about(*parent);
    return;
  }
  check_memory_flags(out, call.flags);
  if (is_extended(call.flags, nullptr)) return;
  check_inherited_flags(out, call.flags, *parent);
  if (call.buffer_create_type != CL_BUFFER_CREATE_TYPE_REGION) {
    if (may_be_extension_enumerant(call.buffer_create_type)) return;
    report(out, kRegionGiven, "buffer_create_type is {:#x}", call.buffer_create_type);
    return;
  }
  const auto region = try_read<cl_buffer_region>(call.buffer_create_info);
  if (!region) {
    report(out, kRegionGiven, "buffer_create_info {}",
           call.buffer_create_info == nullptr ? "is NULL" : "cannot be read");
  } else if (region->size == 0) {
    report(out, kBufferSize, "the region's size is 0").advise("a cl_buffer_region is {{origin, size}}");
  } else if (saturating_add(region->origin, region->size) > parent->size) {
    report(out, kRegionInside, "the region of {} bytes at origin {} ends at {}, but {} has {}",
           describe_size(region->size), describe_size(region->origin), saturating_add(region->origin, region->size),
           parent->describe(), counted(parent->size, "byte"))
        .about(*parent);
  } else {
    check_alignment(out, *parent, region->origin);
  }
}

void on_pipe(const call::CreatePipe& call, const State& state, Findings& out) {
  cl_uint limit = 0;
  for (const auto& device : state.find<Context>(call.context)->devices) {
    if (device->limits.pipes) limit = std::max(limit, device->limits.max_pipe_packet);
  }
  if (limit == 0 || is_extended(call.flags, nullptr)) return;
  // The flags for kernel access and host access are allowed, because Intel's host pipes give them a meaning.
  if ((call.flags & (kHostPointerFlags | kSvmFlags)) != 0) {
    report(out, kPipeArguments, "flags is {}", describe_memory_flags(call.flags));
  }
  check_first_property(out, kPipeArguments, call.properties);
  if (call.pipe_packet_size == 0 || call.pipe_packet_size > limit || call.pipe_max_packets == 0) {
    report(out, kPipeSize, "it asks for {} packets of {}, and a packet may have {}", call.pipe_max_packets,
           counted(call.pipe_packet_size, "byte"), limit);
  }
}

void on_svm(const call::SVMAlloc& call, const State& state, Findings& out) {
  check_memory_flags(out, call.flags & kKernelAccessFlags);
  if ((call.flags & (kHostPointerFlags | kHostAccessFlags)) != 0 || (call.flags & kSvmFlags) == CL_MEM_SVM_ATOMICS) {
    report(out, kSvmFlagsValid, "flags is {}", describe_memory_flags(call.flags));
  }
  if (!is_extended(call.flags, nullptr)) check_size(out, kSvmSize, *state.find<Context>(call.context), call.size);
  if (call.alignment != 0 && !std::has_single_bit(call.alignment)) {
    report(out, kSvmAlignment, "alignment is {}", call.alignment).advise("0 gives an alignment that suits every type");
  }
}

/// The size is left to the driver. A property may lift its limit, and SYCL runtimes pass on a request for no bytes.
template <class Call>
void on_usm(const Call& call, const State&, Findings& out) {
  if (call.alignment != 0 && !std::has_single_bit(call.alignment)) {
    report(out, kSvmAlignment, "alignment is {}", call.alignment).advise("0 gives an alignment that suits every type");
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_buffer);
  listener.on(on_buffer_with_properties);
  listener.on(on_sub_buffer);
  listener.on(on_pipe);
  listener.on(on_svm);
  listener.on(on_usm<call::HostMemAllocINTEL>);
  listener.on(on_usm<call::DeviceMemAllocINTEL>);
  listener.on(on_usm<call::SharedMemAllocINTEL>);
}

}  // namespace clvet::checks::invalid_argument::buffers
