#include "layer/host/deallocation.hpp"

#include <atomic>
#include <cerrno>
#include <vector>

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

/// Sets `in_use` when a command may touch the memory, or for a heap block when any use is open.
void check_deallocation(ByteRange bytes, Deallocation kind, bool& in_use) {
  const bool is_block = kind == Deallocation::free || kind == Deallocation::realloc;
  // A use that overruns its own block must not be blamed on the next block.
  const auto find_use = [&](const State& state) -> const HostMemoryUse* {
    for (const HostMemoryUse* use : memory_uses(state).open_over(bytes, state)) {
      if (!is_block || bytes.contains(use->bytes.begin)) return use;
    }
    return nullptr;
  };
  if (find_use(*LockedState()) == nullptr) return;

  const CallStack call_stack = capture_call_stack(CallId::none);
  Findings found;
  {
    const LockedState state;
    const HostMemoryUse* use = find_use(*state);
    if (use == nullptr) return;
    in_use = is_block || !use->memory || use->unfinished_use(*state) != nullptr;
    run_checks(DeallocatedInUse{kind, bytes, call_stack, *use}, *state, found);
  }
  report(found);
}

}  // namespace

void set_checks_deallocations(bool checks) { checks_deallocations = checks; }

bool report_if_in_use(ByteRange bytes, Deallocation kind) {
  if (this_thread.inside || !checks_deallocations || !process_started || has_given_up()) return false;
  if (kind >= Deallocation::munmap && !has_uses_of_mapped_pages()) return false;
  const int saved_errno = errno;
  bool in_use = false;
  catch_exceptions([&] { check_deallocation(bytes, kind, in_use); });
  errno = saved_errno;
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
