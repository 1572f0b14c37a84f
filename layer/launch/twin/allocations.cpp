#include "layer/launch/twin/allocations.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "layer/launch/twin/workspace.hpp"
#include "layer/model/addresses.hpp"
#include "layer/model/events.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::twin {
namespace {

// Uploading a table costs about as much as this many more entries would.
constexpr uint64_t kUploadCostInEntries = 64;
constexpr size_t kFreedAllocationsListed = 16;

/// The entries are sorted by address, and each has twin_abi::kAllocationWords.
using Entries = std::vector<uint64_t>;

struct AllocationTable {
  std::shared_ptr<const Buffer> buffer;  // null when the next launch must write a new table
  uint64_t count = 0;
  std::set<uintptr_t> stale;  // An allocation at each of these addresses has been made, limited or freed since.
  uint64_t stale_entries_sent = 0;
  uint64_t changes = 0;

  /// A new table pays once the launches have spent as much on amending this one as it would cost.
  void drop_if_too_stale() {
    if (stale_entries_sent + stale.size() > count + kUploadCostInEntries) *this = {.changes = changes};
  }
};

/// This is attached to a context, under the state's lock. Which entries count as declared depends on a kernel's
/// indirect access, so each combination that is in use has a table.
struct AllocationTables {
  std::map<uint8_t, AllocationTable> by_indirect_access;
  std::map<uintptr_t, uintptr_t> limited;  // The entries of these allocations start where their limits do.
};

AllocationTable& table_for(const Launch& launch) {
  return launch.kernel->context->attached.get<AllocationTables>().by_indirect_access[launch.bindings->indirect_access];
}

void note_change(const Context& context, uint64_t address) {
  auto* tables = context.attached.find<AllocationTables>();
  if (tables == nullptr || address == 0) return;
  const auto limited = tables->limited.extract(address);
  for (auto& [indirect_access, table] : tables->by_indirect_access) {
    ++table.changes;
    if (!table.buffer) continue;
    table.stale.insert(address);
    if (limited) table.stale.insert(limited.mapped());
    table.drop_if_too_stale();
  }
}

uint64_t address_of(const Object& object) {
  return object.type == ObjectType::memory ? static_cast<const Memory&>(object).address() : 0;
}

void on_object_created(ObjectCreated& created) {
  if (const uint64_t address = address_of(created.object)) note_change(*created.object.context, address);
}

void on_object_destroyed(ObjectDestroyed& destroyed) {
  const uint64_t address = address_of(destroyed.object);
  if (address == 0) return;
  const LockedState state;
  note_change(*destroyed.object.context, address);
}

/// Every function that frees takes the context and then the pointer.
template <class Call>
void on_freed(Returned<Call>& freed) {
  const LockedState state;
  if (const auto context = state->share<Context>(freed.call.context)) note_change(*context, freed.frame.words[1]);
}

void on_limit_changed(LimitChanged& changed) { note_change(*changed.memory.context, changed.memory.address()); }

void on_svm_free_enqueued(Enqueued& enqueued) {
  for (const auto& allocation : enqueued.command.frees) note_change(*allocation->context, allocation->address());
}

void append_entry(Entries& entries, const Memory& allocation, bool is_declared) {
  uint64_t id = twin_abi::kAllocation | static_cast<uint32_t>(AddressSpace::global) << twin_abi::kSpaceShift;
  if (!is_declared) id |= twin_abi::kUndeclared;
  const std::optional<Limit> limit = allocation.destroyed ? std::nullopt : limit_of(allocation);
  const ByteRange bytes = (limit ? limit->bytes : ByteRange{0, allocation.size}).shifted(allocation.address());
  if (limit) allocation.context->attached.get<AllocationTables>().limited[allocation.address()] = bytes.begin;
  entries.insert(entries.end(), {bytes.begin, bytes.size(), id});
}

uint64_t count_of(const Entries& entries) { return entries.size() / twin_abi::kAllocationWords; }

Entries all_allocations(const Launch& launch, const State& state) {
  std::vector<std::pair<uintptr_t, std::shared_ptr<const Memory>>> all;
  std::ranges::merge(state.svm_allocations(), state.addressed_buffers(), std::back_inserter(all));
  Entries entries;
  for (const auto& [address, memory] : all) {
    if (memory->context != launch.kernel->context) continue;
    append_entry(entries, *memory, launch.bindings->has_indirect_access(memory->usm));
  }
  return entries;
}

Entries amended_allocations(const Launch& launch, const std::set<uintptr_t>& stale, const State& state) {
  struct Amendment {
    const Memory* allocation = nullptr;
    bool is_declared = false;
  };
  std::map<uint64_t, Amendment> by_address;
  const auto amend = [&](const void* pointer, bool is_declared) {
    const Memory* allocation = state.find_by_address(pointer);
    if (allocation == nullptr || allocation->context != launch.kernel->context) return;
    by_address[allocation->address()] = {allocation,
                                         is_declared || launch.bindings->has_indirect_access(allocation->usm)};
  };
  for (const uintptr_t address : stale) amend(reinterpret_cast<const void*>(address), /*is_declared=*/false);
  for (const void* pointer : launch.bindings->declared_pointers()) amend(pointer, /*is_declared=*/true);
  for (const KernelArgument& argument : launch.arguments()) {
    const Memory* memory = argument.memory();
    if (memory == nullptr) continue;
    const auto* address = reinterpret_cast<const void*>(memory->address());
    amend(address != nullptr ? address : memory->host_pointer, /*is_declared=*/true);
  }
  // Where any address is valid, a twin notices a freed allocation only if it is listed. It reports it as undeclared.
  const size_t freed_count = launch.kernel->context->has_system_svm() ? kFreedAllocationsListed : 0;
  for (const auto& freed : state.freed_svm() | std::views::take(freed_count)) {
    bool is_vacant = false;
    notify_observers(VacancyAsked{*freed, is_vacant});
    if (is_vacant) by_address.try_emplace(freed->address(), Amendment{freed.get(), /*is_declared=*/false});
  }
  Entries entries;
  for (const auto& [address, amendment] : by_address)
    append_entry(entries, *amendment.allocation, amendment.is_declared);
  return entries;
}

/// Returns nothing when the driver has no room. Without entries, no buffer is needed.
std::optional<Buffer> upload(const Context& context, const Entries& entries) {
  if (entries.empty()) return Buffer{};
  Buffer buffer = Workspace::make_buffer(context, entries.size() * sizeof(uint64_t), entries.data());
  if (!buffer.memory) return std::nullopt;
  return buffer;
}

/// Uploads a new table for the launch. Later launches get it too, unless another thread has outdated it meanwhile.
bool renew_table(const Launch& launch, const Entries& entries, uint64_t changes, HiddenArguments& hidden) {
  std::optional<Buffer> buffer = upload(*launch.kernel->context, entries);
  if (!buffer) return false;
  hidden.allocations = std::make_shared<const Buffer>(std::move(*buffer));
  hidden.launch_words[twin_abi::kAllocationCount] = count_of(entries);
  const LockedState state;
  AllocationTable& table = table_for(launch);
  if (table.changes == changes) table = {.buffer = hidden.allocations, .count = count_of(entries), .changes = changes};
  return true;
}

}  // namespace

void watch_allocations() {
  observe(on_object_created);
  observe(on_object_destroyed);
  observe(on_freed<call::SVMFree>);
  observe(on_freed<call::MemFreeINTEL>);
  observe(on_freed<call::MemBlockingFreeINTEL>);
  observe(on_limit_changed);
  observe(on_svm_free_enqueued);
}

bool add_allocation_table(const Launch& launch, HiddenArguments& hidden) {
  const Context& context = *launch.kernel->context;
  Entries amendments;
  Entries new_table;
  uint64_t changes = 0;
  {
    const LockedState state;
    AllocationTable& table = table_for(launch);
    table.stale_entries_sent += table.stale.size();
    table.drop_if_too_stale();
    changes = table.changes;
    if (!table.buffer) new_table = all_allocations(launch, *state);
    amendments = amended_allocations(launch, table.stale, *state);

    hidden.allocations = table.buffer;
    hidden.launch_words[twin_abi::kAllocationCount] = table.count;
    hidden.launch_words[twin_abi::kAmendedCount] = count_of(amendments);
    hidden.launch_words[twin_abi::kStaleCount] = table.stale.size();
    hidden.launch_words[twin_abi::kAnyAddressIsValid] = context.has_system_svm() || state->unmodelled.pointers;
    for (const uintptr_t address : table.stale) amendments.insert(amendments.end(), {address, 0, twin_abi::kNoObject});
  }
  if (!hidden.allocations && !renew_table(launch, new_table, changes, hidden)) return false;
  std::optional<Buffer> buffer = upload(context, amendments);
  if (buffer) hidden.amendments = std::move(*buffer);
  return buffer.has_value();
}

void drop_allocation_table(const Object& object) {
  if (auto* tables = object.attached.find<AllocationTables>()) *tables = {};
}

}  // namespace clvet::twin
