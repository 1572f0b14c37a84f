#include "layer/host/deallocation.hpp"

#include <atomic>
#include <vector>

#include "common/base/errno_kept.hpp"
#include "common/base/forever.hpp"
#include "layer/host/address_space/memory_uses.hpp"
#include "layer/host/address_space/quarantine.hpp"
#include "layer/host/use_tracking.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::host {
namespace {

/// The state's lock guards this.
struct DeferredFrees {
  std::vector<ByteRange> blocks;
  size_t sweep_at = 1;
};

DeferredFrees& deferred_frees() {
  static Forever<DeferredFrees> instance;
  return *instance;
}

constinit std::atomic<bool> checks_deallocations{false};

bool is_of_block(Deallocation kind) { return kind == Deallocation::free || kind == Deallocation::realloc; }

std::vector<const HostMemoryUse*> uses_within(ByteRange bytes, Deallocation kind, const State& state) {
  std::vector<const HostMemoryUse*> uses = memory_uses(state).open_over(bytes, state, SIZE_MAX);
  // A use that overruns its own block must not be blamed on the next block.
  if (is_of_block(kind)) std::erase_if(uses, [&](const auto* use) { return !bytes.contains(use->bytes.begin); });
  return uses;
}

/// Sets `in_use` when a command may touch the memory, or for a heap block when any use is open.
void check_deallocation(ByteRange bytes, Deallocation kind, bool& in_use) {
  if (uses_within(bytes, kind, *LockedState()).empty()) return;

  const CallStack call_stack = capture_call_stack(CallId::none);
  Findings found;
  {
    const LockedState state;
    const std::vector<const HostMemoryUse*> uses = uses_within(bytes, kind, *state);
    if (uses.empty()) return;
    const HostMemoryUse* busy = nullptr;
    for (const HostMemoryUse* use : uses) {
      if (use->is_idle(*state)) {
        use->memory->storage->attached.get<LostHostMemory>() = {kind, bytes, call_stack};
        ++use->memory->storage->changes;
      } else if (busy == nullptr) {
        busy = use;
      }
    }
    in_use = is_of_block(kind) || busy != nullptr;
    run_checks(DeallocatedInUse{kind, bytes, call_stack, busy != nullptr ? *busy : *uses.front()}, *state, found);
  }
  report(found);
}

}  // namespace

void set_checks_deallocations(bool checks) { checks_deallocations = checks; }

bool report_if_in_use(ByteRange bytes, Deallocation kind) {
  if (this_thread.inside || !checks_deallocations || !process_started || has_given_up()) return false;
  if (kind >= Deallocation::munmap && !has_uses_of_mapped_pages()) return false;
  const ErrnoKept errno_kept;
  bool in_use = false;
  catch_exceptions([&] { check_deallocation(bytes, kind, in_use); });
  return in_use;
}

void defer_free(ByteRange block) {
  heap_map.set_status(block.begin, HeapMap::Status::freed);
  catch_exceptions([&] {
    const LockedState state;
    DeferredFrees& all = deferred_frees();
    if (all.blocks.size() >= all.sweep_at) {
      std::erase_if(all.blocks, [&](ByteRange held) {
        if (!memory_uses(*state).open_over(held, *state).empty()) return false;
        return_to_allocator(held);
        return true;
      });
      all.sweep_at = 2 * all.blocks.size() + 1;
    }
    all.blocks.push_back(block);
  });
}

}  // namespace clvet::host
