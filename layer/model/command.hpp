// A command is what an enqueue call asks for, reduced to its effects. Every clEnqueue* call makes one.
#pragma once

#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include "layer/model/launch.hpp"
#include "layer/model/memory.hpp"

namespace clvet {

/// Describes host memory that a command reads or writes, apart from SVM allocations.
struct HostAccess {
  const void* pointer = nullptr;  // as the application gave it
  Region region;                  // from `pointer`
  bool writes = false;
};

/// Describes a range that an SVM call names. It need not be valid.
struct SvmRange {
  const char* argument = "";
  const void* pointer = nullptr;
  uint64_t size = 0;
  bool may_be_host = false;  // as in clEnqueueSVMMemcpy
};

/// A command refers to nothing of its call, so it can be stored and submitted again. Store a copy: the lists of the
/// original lie in its call's arena, and those of a copy on the heap.
struct Command {
  explicit Command(std::pmr::memory_resource* arena);
  Command(const Command&);
  Command& operator=(const Command&);
  ~Command();

  /// Returns text such as "clEnqueueReadBuffer", or "kernel 'scale'".
  std::string describe() const;

  /// A launch without a summary is assumed to touch each of its arguments, which its kernel may not do.
  bool has_assumed_accesses() const { return launch && !launch->verdict; }

  CallStack call_stack;
  std::shared_ptr<const Queue> queue;
  bool blocking = false;
  Fence fence = Fence::none;
  Position position;
  std::pmr::vector<Position> waits;

  /// These lie inside suitable objects. A transfer that is out of bounds has no access.
  std::pmr::vector<Access> accesses;
  std::optional<HostAccess> host_source;
  std::optional<HostAccess> host_target;
  std::vector<SvmRange> svm_ranges;
  std::vector<std::shared_ptr<const Memory>> frees;  // by clEnqueueSVMFree

  std::shared_ptr<const Mapping> maps;    // its pointer is known once the driver has returned
  std::shared_ptr<const Mapping> unmaps;  // null when the pointer belongs to no open mapping
  std::optional<Launch> launch;
  bool kernel_has_changed = false;     // the application has set an argument since the launch's snapshot
  bool writes_usm_indirectly = false;  // The launch may write any device allocation, besides its `accesses`.
  bool is_recorded = false;            // It comes from a command buffer, which keeps its objects alive.
};

/// Does the same for a command that is only remembered.
std::string describe(const Use& use);

}  // namespace clvet
