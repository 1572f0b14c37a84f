#include "layer/host/loans.hpp"

#include <algorithm>
#include <cerrno>
#include <map>

#include "common/base/forever.hpp"
#include "layer/entry/lifecycle.hpp"
#include "layer/host/heap.hpp"
#include "layer/host/pages.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::host {
namespace {

constexpr size_t kEarlierLoansSearched = 16;
constexpr size_t kMaxStackLoans = 32;
constexpr size_t kMaxSharers = 16;
constexpr size_t kLeastSweep = 64;

struct Ledger {
  std::multimap<uintptr_t, Loan> by_start;  // some may be closed
  size_t sweep_at = kLeastSweep;
  std::vector<StackLoan> on_stacks;
  std::vector<ByteRange> held_blocks;
  size_t release_at = 1;
};

Ledger& ledger() {
  static Forever<Ledger> instance;
  return *instance;
}

// Spares munmap the lock in the many programs that lend only heap and stack memory.
constinit std::atomic<bool> lends_pages{false};
constinit std::atomic<bool> loans_matter{false};

/// Whether whatever waits for `later` has also waited for `earlier`.
bool replaces(const Loan& later, const Loan& earlier, const State& state) {
  return !later.memory && !earlier.memory && later.bytes == earlier.bytes && later.writes == earlier.writes &&
         state.order.precedes(earlier.position.tick, later.position);
}

void store_loan(Loan loan, const State& state) {
  Ledger& all = ledger();
  auto old = all.by_start.lower_bound(loan.bytes.begin);
  for (size_t tries = 0; tries < kEarlierLoansSearched && old != all.by_start.end(); ++tries, ++old) {
    if (old->first != loan.bytes.begin) break;
    if (old->second.is_open(state) && !replaces(loan, old->second, state)) continue;
    old->second = std::move(loan);
    return;
  }
  all.by_start.emplace(loan.bytes.begin, std::move(loan));
  if (all.by_start.size() < all.sweep_at) return;
  std::erase_if(all.by_start, [&](const auto& entry) { return !entry.second.is_open(state); });
  all.sweep_at = std::max(kLeastSweep, 2 * all.by_start.size());
}

/// Gives the frame when the memory is a function's.
std::optional<FrameMark> add_loan(Loan loan, const State& state) {
  const uintptr_t start = loan.bytes.begin;
  store_loan(std::move(loan), state);
  if (own_stack().contains(start)) return find_stack_place(start).frame;
  const auto block = heap_map.find(start);
  if (!block) lends_pages = true;
  if (block && block->status == HeapMap::Status::live) heap_map.set_status(block->bytes.begin, HeapMap::Status::lent);
  return std::nullopt;
}

void add_stack_loan(const StackLoan& loan, const Command& command, const State& state) {
  std::vector<StackLoan>& loans = ledger().on_stacks;
  std::erase_if(loans, [&](const StackLoan& old) {
    return state.order.is_complete(old.tick) ||
           (old.frame.slot == loan.frame.slot && state.order.precedes(old.tick, command.position));
  });
  if (loans.size() == kMaxStackLoans) loans.erase(loans.begin());
  loans.push_back(loan);
}

void lend_to_transfer(const HostAccess& host, const Command& command, const State& state) {
  const ByteRange bytes = host.region.shifted(to_word(host.pointer)).hull();
  if (const auto frame = add_loan({bytes, command.call_stack, command.position, host.writes}, state)) {
    add_stack_loan({*frame, command.position.tick, command.call_stack, bytes}, command, state);
  }
}

void note_use_of_host_memory(const Access& access, const Command& command, const State& state) {
  const Memory& memory = *access.memory;
  const ByteRange bytes = access.region.hull().shifted(to_word(memory.host_pointer) - memory.offset);
  const bool only_unmaps_for_reading = command.unmaps && !access.writes;
  const auto* local = access.storage().attached.find<OnStack>();
  if (local != nullptr && !command.blocking && !only_unmaps_for_reading && !local->frame.has_returned()) {
    add_stack_loan({local->frame, command.position.tick, command.call_stack, bytes}, command, state);
  }
  auto* shared = access.storage().attached.find<SharesHostMemory>();
  if (shared == nullptr || command.unmaps) return;
  shared->last_use = command.call_stack;
  shared->used = shared->used.hull(bytes);
  if (!access.writes || access.certainty == Certainty::possible) return;
  shared->last_write = command.call_stack;
  shared->written = shared->written.hull(bytes);
}

void lend_to_command(Enqueued& event) {
  const Command& command = event.command;
  if (!command.blocking && command.host_source) lend_to_transfer(*command.host_source, command, event.state);
  if (!command.blocking && command.host_target) lend_to_transfer(*command.host_target, command, event.state);
  for (const Access& access : command.accesses) {
    if (access.memory->host_pointer != nullptr) note_use_of_host_memory(access, command, event.state);
  }
}

void introduce(const std::shared_ptr<const Memory>& memory, const std::shared_ptr<const Memory>& other) {
  auto& shared = memory->storage->attached.get<SharesHostMemory>();
  std::erase_if(shared.others, [](const auto& known) { return known.expired() || known.lock()->destroyed; });
  if (shared.others.size() < kMaxSharers) shared.others.push_back(other);
}

void lend_to_object(ObjectCreated& event) {
  if (event.object.type != ObjectType::memory) return;
  const auto& created = static_cast<const Memory&>(event.object);
  if (created.host_pointer == nullptr || created.parent || created.kind == MemoryKind::svm) return;
  const std::shared_ptr<const Memory> memory = share(created);
  const ByteRange bytes = ByteRange::sized(to_word(created.host_pointer), created.size);
  for (const Loan* other : loans_over(bytes, event.state)) {
    if (!other->memory || other->memory->destroyed) continue;
    introduce(memory, other->memory);
    introduce(other->memory, memory);
  }
  if (const auto frame = add_loan({bytes, created.made, {}, true, memory}, event.state)) {
    created.storage->attached.get<OnStack>().frame = *frame;
  }
}

/// Sets `in_use` when a command may touch the memory, or for a heap block when any loan is open.
void inspect_release(ByteRange bytes, Release release, bool& in_use) {
  const bool is_block = release == Release::free || release == Release::realloc;
  // A loan that overruns its own block is no concern of the next block's.
  const auto find_loan = [&](const State& state) -> const Loan* {
    for (const Loan* loan : loans_over(bytes, state)) {
      if (!is_block || bytes.contains(loan->bytes.begin)) return loan;
    }
    return nullptr;
  };
  if (find_loan(*LockedState()) == nullptr) return;

  const CallStack call_stack = capture_call_stack(CallId::none);
  Findings found;
  {
    const LockedState state;
    const Loan* loan = find_loan(*state);
    if (loan == nullptr) return;
    in_use = is_block || !loan->memory || loan->unfinished_use(*state) != nullptr;
    run_checks(LoanBroken{release, bytes, call_stack, *loan}, *state, found);
  }
  report(found);
}

}  // namespace

const Use* Loan::unfinished_use(const State& state) const {
  if (!memory) return nullptr;
  for (const Use& use : memory->storage->uses) {
    // Unmapping what was only read touches nothing.
    if (!state.order.is_complete(use.position.tick) && (use.writes || !use.by_mapping)) return &use;
  }
  return nullptr;
}

bool Loan::is_open(const State& state) const {
  return memory ? !memory->destroyed || unfinished_use(state) != nullptr : !state.order.is_complete(position.tick);
}

std::vector<const Loan*> loans_over(ByteRange bytes, const State& state) {
  const auto& all = ledger().by_start;
  auto each = all.lower_bound(bytes.begin);
  for (size_t steps = 0; steps < kEarlierLoansSearched && each != all.begin(); ++steps) --each;
  std::vector<const Loan*> loans;
  for (; each != all.end() && each->first < bytes.end && loans.size() < kMaxSharers; ++each) {
    if (each->second.bytes.overlaps(bytes) && each->second.is_open(state)) loans.push_back(&each->second);
  }
  return loans;
}

std::span<const StackLoan> stack_loans() { return ledger().on_stacks; }

bool report_if_on_loan(ByteRange bytes, Release release) {
  if (this_thread.inside || !loans_matter || !process_started || has_given_up()) return false;
  if (release >= Release::munmap && !lends_pages) return false;
  const int saved_errno = errno;
  bool in_use = false;
  catch_exceptions([&] { inspect_release(bytes, release, in_use); });
  errno = saved_errno;
  return in_use;
}

void hold_until_returned(ByteRange block) {
  heap_map.set_status(block.begin, HeapMap::Status::freed);
  catch_exceptions([&] {
    const LockedState state;
    Ledger& all = ledger();
    if (all.held_blocks.size() >= all.release_at) {
      std::erase_if(all.held_blocks, [&](ByteRange held) {
        if (!loans_over(held, *state).empty()) return false;
        return_to_allocator(held);
        return true;
      });
      all.release_at = 2 * all.held_blocks.size() + 1;
    }
    all.held_blocks.push_back(block);
  });
}

void observe_loans() {
  ledger();
  observe(lend_to_command);
  observe(lend_to_object);
  observe<Exiting>([](Exiting&) { loans_matter = false; });
  observe<Forked>([](Forked&) {
    const LockedState lock;
    ledger().by_start.clear();
    ledger().on_stacks.clear();
  });
  loans_matter = true;
}

}  // namespace clvet::host
