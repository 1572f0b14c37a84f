// Tracks buffers, images, pipes and SVM allocations.
#pragma once

#include <memory>

#include "layer/track/tracker.hpp"

namespace clvet::track {

const char* noun_of_memory(const Memory& memory);

/// Asks the driver about a memory object that came from another API or an extension.
std::shared_ptr<Memory> read_memory(cl_mem handle);

void record(const call::CreateBuffer& call, cl_mem buffer);
void record(const call::CreateBufferWithProperties& call, cl_mem buffer);
void record(const call::CreateBufferWithPropertiesINTEL& call, cl_mem buffer);
void record(const call::CreateSubBuffer& call, cl_mem buffer);
void record(const call::CreateImage& call, cl_mem image);
void record(const call::CreateImageWithProperties& call, cl_mem image);
void record(const call::CreateImage2D& call, cl_mem image);
void record(const call::CreateImage3D& call, cl_mem image);
void record(const call::CreatePipe& call, cl_mem pipe);
void record(const call::SVMAlloc& call, void* pointer);
void record(const call::HostMemAllocINTEL& call, void* pointer);
void record(const call::DeviceMemAllocINTEL& call, void* pointer);
void record(const call::SharedMemAllocINTEL& call, void* pointer);

void begin(const call::SVMFree& call, const LockedState& lock, Aftermath& aftermath);
void begin(const call::MemFreeINTEL& call, const LockedState& lock, Aftermath& aftermath);
void begin(const call::MemBlockingFreeINTEL& call, const LockedState& lock, Aftermath& aftermath);

/// Lists the commands that use the allocation.
void add_awaited(const call::MemBlockingFreeINTEL& call, const LockedState& state,
                 std::pmr::vector<Position>& positions);

}  // namespace clvet::track
