// The hooks of free, realloc, munmap and mremap ask here whether OpenCL still uses the memory.
#pragma once

#include "layer/model/events/host_memory.hpp"

namespace clvet::host {

/// The hooks run for the whole life of the process, but can report only between the layer's start and its exit.
void set_checks_deallocations(bool checks);

/// Returns true when OpenCL still uses the memory, so that it should stay where it is. Call it with no lock held.
bool report_if_in_use(ByteRange bytes, Deallocation kind);

/// Keeps a heap block from the allocator until OpenCL has finished with it, so that the program can go on.
void defer_free(ByteRange block);

}  // namespace clvet::host
