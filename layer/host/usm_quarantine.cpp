#include "layer/host/usm_quarantine.hpp"

#include <deque>
#include <utility>

#include "common/base/forever.hpp"
#include "layer/host/address_space/heap_blocks.hpp"
#include "layer/host/address_space/heap_map.hpp"
#include "layer/host/address_space/quarantine.hpp"
#include "layer/model/addresses.hpp"
#include "layer/model/events.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::host {

namespace {

constexpr size_t kMaxUsmBlocks = 64;
constexpr uint64_t kMaxUsmBytes = 16 << 20;

/// The state's lock guards this.
struct UsmQuarantine {
  std::deque<ByteRange> blocks;
  uint64_t bytes = 0;
};

constinit thread_local ByteRange caught_usm __attribute__((tls_model("initial-exec")));

/// Holds the pointer that this thread is asking the driver to free, or 0.
constinit thread_local uintptr_t usm_being_freed __attribute__((tls_model("initial-exec"))) = 0;

/// Frees a block of the driver's, unless it holds that pointer. It takes no lock.
void free_unless_usm(void* block) noexcept {
  if (usm_being_freed == 0 || is_early_block(block)) return free_unless_early(block);
  const ByteRange bytes = ByteRange::sized(to_word(block), next_libc().malloc_usable_size(block));
  if (!bytes.contains(usm_being_freed) || bytes.size() > kMaxUsmBytes / 2) return next_libc().free(block);
  usm_being_freed = 0;
  caught_usm = bytes;
}

template <class Call>
void expect_free(Forwarding<Call>& event) {
  if (LockedState()->find_freed_svm(event.call.ptr) == nullptr) return;
  usm_being_freed = to_word(event.call.ptr);
  free_unlisted.store(free_unless_usm, std::memory_order_relaxed);
}

template <class Call>
void keep_caught_block(Forwarded<Call>& /*event*/) {
  usm_being_freed = 0;
  const ByteRange block = std::exchange(caught_usm, {});
  if (block.empty()) return;
  const LockedState lock;
  static Forever<UsmQuarantine> kept;
  heap_map.insert(block.begin, block.size());
  heap_map.set_status(block.begin, HeapMap::Status::freed);
  kept->blocks.push_back(block);
  kept->bytes += block.size();
  while (kept->blocks.size() > kMaxUsmBlocks || kept->bytes > kMaxUsmBytes) {
    return_to_allocator(kept->blocks.front());
    kept->bytes -= kept->blocks.front().size();
    kept->blocks.pop_front();
  }
}

void on_vacancy_asked(VacancyAsked& asked) {
  const ByteRange bytes = ByteRange::sized(asked.freed.address(), asked.freed.size);
  const auto block = heap_map.find(bytes.begin);
  asked.is_vacant =
      asked.freed.is_usm() && block && block->status == HeapMap::Status::freed && block->bytes.contains(bytes);
}

}  // namespace

void install_usm_quarantine() {
  if (!sees_heap()) return;
  observe(expect_free<call::MemFreeINTEL>);
  observe(expect_free<call::MemBlockingFreeINTEL>);
  observe(keep_caught_block<call::MemFreeINTEL>);
  observe(keep_caught_block<call::MemBlockingFreeINTEL>);
  observe(on_vacancy_asked);
}

}  // namespace clvet::host
