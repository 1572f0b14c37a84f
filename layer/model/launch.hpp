// The snapshot of a launch owns or shares all that it refers to, so it stays true after the application has set the
// kernel's arguments again or released its objects.
#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "layer/model/kernel.hpp"
#include "layer/model/limit.hpp"

namespace clvet {

/// Describes the range as the application gave it, which need not be valid.
struct GivenRange {
  using Sizes = std::array<size_t, 3>;

  /// Returns the entries that count. A NULL pointer has none.
  std::span<const size_t> entries(const std::optional<Sizes>& sizes) const {
    return sizes ? std::span<const size_t>(*sizes).first(std::min(dimensions, 3U)) : std::span<const size_t>();
  }

  cl_uint dimensions = 1;
  std::optional<Sizes> offset;
  std::optional<Sizes> global;
  std::optional<Sizes> local;
};

struct Launch {
  /// As with a Command, the original's list lies in the arena and that of a copy on the heap.
  explicit Launch(std::pmr::memory_resource* arena) : proof_arguments(arena) {}
  Launch(const Launch&) = default;
  Launch& operator=(const Launch&) = default;

  /// After a proof, the pointers that are embedded in arguments follow the declared ones.
  const std::vector<KernelArgument>& arguments() const { return with_embedded ? *with_embedded : bindings->arguments; }

  /// Returns the limit that an argument had at the proof, or null.
  const Limit* limit(size_t index) const { return limits && (*limits)[index] ? &*(*limits)[index] : nullptr; }

  /// Says whether the original kernel can run with nothing left to check.
  bool proven() const { return verdict && verdict->unproven_sites.empty() && info().summary.failure.empty(); }

  /// Returns nothing while the driver's choice is not known.
  std::optional<std::array<uint64_t, 3>> group_size() const {
    return runs && range.local_given ? range.local : picked_group_size;
  }

  // These need a verdict, since only then is there sure to be a model.
  const KernelModel& model() const { return *target->model(); }
  const KernelInfo& info() const { return model().info; }
  const ProgramInfo& program_info() const { return *model().program; }
  const Parameter& parameter(size_t index) const { return info().parameters[index]; }
  const AccessSite& access(uint32_t site) const { return program_info().sites[site]; }

  CallStack call_stack;
  CallStack enqueued;          // For a launch in a command buffer, `call_stack` is its recording and this the enqueue.
  uint64_t number = 0;         // from 1, among the launches of kernels with this name
  uint64_t earlier_frees = 0;  // State::free_count() at the enqueue
  uint64_t changes = 0;  // those of the state, the kernel and the storages, summed before any check saw the launch
  std::shared_ptr<const Kernel> kernel;
  std::shared_ptr<const KernelBindings> bindings;
  const KernelTarget* target = nullptr;  // one of the kernel's; null when it was not built for the queue's device
  GivenRange given;

  proof::NDRange range;
  bool runs = false;  // the range is well-formed and not empty, and `range` holds it

  // The proof leaves either a verdict with the arguments as the prover took them, or the reason why it has none.
  std::pmr::vector<proof::Argument> proof_arguments;
  std::shared_ptr<const std::vector<KernelArgument>> with_embedded;
  std::shared_ptr<const std::vector<std::optional<Limit>>> limits;  // by parameter; null when none has one
  std::shared_ptr<const proof::Verdict> verdict;
  std::optional<Unchecked> no_verdict;

  // A twin's findings come long after the launch, so only a launch that ran as a twin has these.
  std::vector<WriteHistory> earlier_writes;  // by parameter
  std::optional<std::array<uint64_t, 3>> picked_group_size;
};

}  // namespace clvet
