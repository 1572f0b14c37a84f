// These events and records tell the checks how the host uses memory that OpenCL uses too.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/byte_range.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/interrupted.hpp"

namespace clvet {

/// The host must not access these bytes in some way for now.
struct Restriction {
  /// The numbers go into the keys of findings, so the order must not change.
  enum class Reason : uint8_t {
    upload_source,
    download_target,
    pending_map,
    // These four concern the memory under CL_MEM_USE_HOST_PTR objects.
    read_by_command,
    written_by_command,
    stale_on_host,
    changed_on_host,
    // These concern mappings.
    read_mapping,
    discarded,
    outside_mapping,
    unmapped,
    svm_unmapped,
  };

  Reason reason;
  ByteRange bytes;  // These are the addresses of the transfer, the mapping or the object.
  Label memory;
  CallStack made;
  CallStack call_stack;  // The transfer, map or command was enqueued here.
  std::string command;   // Command::describe gives this text.
  CallStack ended;       // The memory was unmapped or released here.
  cl_map_flags flags = 0;
  bool is_pinned = false;     // The mapping is of a CL_MEM_ALLOC_HOST_PTR object.
  bool is_held_back = false;  // A user event keeps the transfer from starting.
};

/// Checks hear this when the host has accessed a byte against a restriction.
struct AccessViolation {
  Restriction restriction;
  uintptr_t address = 0;
  CpuAccess access = CpuAccess::write;
  std::optional<CallStack> call_stack;  // It is unknown when a comparison found the change.
  bool by_call = false;                 // The memory was given to an OpenCL call, which makes the access.
};

/// OpenCL may use this memory after the call has returned, for a non-blocking transfer or a CL_MEM_USE_HOST_PTR object.
struct HostMemoryUse {
  /// Finds a command that uses the object's host memory and is not known to be complete.
  const Use* unfinished_use(const State& state) const {
    if (!memory) return nullptr;
    for (const Use& use : memory->storage->uses) {
      // Unmapping what was only read touches nothing.
      if (!state.order.is_complete(use.position.tick) && (use.writes || !use.by_mapping)) return &use;
    }
    return nullptr;
  }

  bool is_open(const State& state) const {
    if (!memory) return !state.order.is_complete(position.tick);
    return !memory->destroyed || unfinished_use(state) != nullptr;
  }

  /// Says whether only an object keeps the use open, with no command that may touch the memory.
  bool is_idle(const State& state) const { return memory && unfinished_use(state) == nullptr; }

  ByteRange bytes;
  CallStack call_stack;
  Position position;  // Only a transfer has one.
  bool writes = false;
  std::shared_ptr<const Memory> memory;  // It is null for a transfer.
};

enum class Deallocation : uint8_t { free, realloc, munmap, mremap };

/// Checks hear this when the application deallocates memory that OpenCL still uses.
struct DeallocatedInUse {
  Deallocation kind;
  ByteRange bytes;
  CallStack call_stack;
  const HostMemoryUse& use;
};

/// This is attached to the storage of a CL_MEM_USE_HOST_PTR object whose host memory went while it was idle.
struct LostHostMemory {
  Deallocation kind = Deallocation::free;
  ByteRange bytes;
  CallStack call_stack;
};

/// This is attached to the storage of a CL_MEM_USE_HOST_PTR object whose host memory other objects share.
struct SharesHostMemory {
  std::vector<std::weak_ptr<const Memory>> others;
  CallStack last_use;
  CallStack last_write;  // Only commands that are certain to write count.
  ByteRange used;        // This and the next are host addresses.
  ByteRange written;
  bool assumed = false;  // A launch without a summary has added to these.
};

}  // namespace clvet
