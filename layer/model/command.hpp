// What an enqueue call asks for, reduced to its effects. Every clEnqueue* call makes one Command.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include "layer/model/memory.hpp"
#include "layer/model/program.hpp"
#include "prover/prover.hpp"

namespace clvet {

/// Host memory that a command reads or writes, apart from SVM allocations.
struct HostAccess {
  const void* pointer = nullptr;  // as the application gave it
  Region region;                  // from `pointer`
  bool writes = false;
};

/// A range that an SVM call names. It need not be valid.
struct SvmRange {
  const char* argument = "";
  const void* pointer = nullptr;
  uint64_t size = 0;
  bool may_be_host = false;  // as in clEnqueueSVMMemcpy
};

struct Launch {
  explicit Launch(std::pmr::memory_resource* arena) : arguments(arena) {}

  /// Whether the original kernel can run with nothing left to check.
  bool proven() const { return verdict && verdict->unproven_sites.empty() && info().summary.failure.empty(); }

  const KernelInfo& info() const { return target->model->info; }
  const ProgramInfo& program_info() const { return *target->model->program; }

  std::shared_ptr<Kernel> kernel;
  const KernelTarget* target = nullptr;  // null when the program was not built for the queue's device

  // As the application gave them.
  cl_uint dimensions = 1;
  const size_t* offset = nullptr;
  const size_t* global = nullptr;
  const size_t* local = nullptr;

  // With a verdict, `target->model` exists and `arguments` is filled.
  proof::NDRange range;
  bool runs = false;  // the range is well-formed and not empty
  std::pmr::vector<proof::Argument> arguments;
  std::shared_ptr<const proof::Verdict> verdict;
  std::string why_no_verdict;  // empty when none was wanted
};

class Command {
  static constexpr size_t kUsualAccesses = 8;

  // First, because the vectors below live in it.
  std::array<std::byte, 2048> arena_bytes_;
  std::pmr::monotonic_buffer_resource arena_{arena_bytes_.data(), arena_bytes_.size()};

 public:
  Command() { accesses.reserve(kUsualAccesses); }
  std::pmr::memory_resource* arena() { return &arena_; }

  /// Such as "clEnqueueReadBuffer", or "kernel 'scale'".
  std::string describe() const;

  CallStack call_stack;
  std::shared_ptr<Queue> queue;
  bool blocking = false;
  Fence fence = Fence::none;
  Position position;
  std::pmr::vector<Position> waits{&arena_};

  /// Only what lies inside a suitable object: a transfer that is out of bounds has no access.
  std::pmr::vector<Access> accesses{&arena_};
  std::optional<HostAccess> host_source;
  std::optional<HostAccess> host_target;
  std::pmr::vector<SvmRange> svm_ranges{&arena_};
  std::pmr::vector<std::shared_ptr<Memory>> frees{&arena_};  // by clEnqueueSVMFree

  std::shared_ptr<Mapping> maps;    // its pointer is known once the driver has returned
  std::shared_ptr<Mapping> unmaps;  // null when the pointer belongs to no open mapping
  std::optional<Launch> launch;
};

/// The same for a command that is only remembered.
std::string describe(const Use& use);

}  // namespace clvet
