// Buffers, images, pipes and SVM allocations.
#pragma once

#include <memory>

#include "layer/model/events.hpp"
#include "layer/model/finding.hpp"

namespace clvet::track {

const char* noun_of_kind(MemoryKind kind);

/// For a memory object that came from another API or an extension.
std::shared_ptr<Memory> read_memory(cl_mem handle);

void succeeded(const call::CreateBuffer& call, cl_mem buffer);
void succeeded(const call::CreateBufferWithProperties& call, cl_mem buffer);
void succeeded(const call::CreateSubBuffer& call, cl_mem buffer);
void succeeded(const call::CreateImage& call, cl_mem image);
void succeeded(const call::CreateImageWithProperties& call, cl_mem image);
void succeeded(const call::CreateImage2D& call, cl_mem image);
void succeeded(const call::CreateImage3D& call, cl_mem image);
void succeeded(const call::CreatePipe& call, cl_mem pipe);
void succeeded(const call::SVMAlloc& call, void* pointer);

void begin(call::SVMFree& call, State& state, Findings& found);

}  // namespace clvet::track
