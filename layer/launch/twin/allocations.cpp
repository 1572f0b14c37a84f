#include "layer/launch/twin/allocations.hpp"

#include <map>
#include <optional>
#include <set>

#include "layer/launch/twin/workspace.hpp"
#include "layer/model/events.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::twin {
namespace {

// Uploading a table costs about as much as this many more entries would.
constexpr uint64_t kUploadCostInEntries = 64;

/// The entries are sorted by address, and each has twin_abi::kAllocationWords.
using Entries = std::vector<uint64_t>;

/// This is attached to a context, under the state's lock.
struct AllocationTable {
  std::shared_ptr<const Buffer> buffer;  // null when the next launch must write a new table
  uint64_t count = 0;
  std::set<uintptr_t> stale;  // An allocation at each of these addresses has been made or freed since.
  uint64_t stale_entries_sent = 0;
  uint64_t changes = 0;

  /// A new table pays once the launches have spent as much on amending this one as it would cost.
  void drop_if_too_stale() {
    if (stale_entries_sent + stale.size() > count + kUploadCostInEntries) *this = {.changes = changes};
  }
};

void note_change(const Context& context, const void* address) {
  auto* table = context.attached.find<AllocationTable>();
  if (table == nullptr) return;
  ++table->changes;
  if (!table->buffer) return;
  table->stale.insert(reinterpret_cast<uintptr_t>(address));
  table->drop_if_too_stale();
}

void on_object_created(ObjectCreated& created) {
  const Object& object = created.object;
  if (created.state.find_svm(object.handle).get() == &object) note_change(*object.context, object.handle);
}

void on_svm_freed(Returned<call::SVMFree>& freed) {
  const LockedState state;
  if (const auto context = state->share<Context>(freed.call.context)) note_change(*context, freed.call.svm_pointer);
}

void on_svm_free_enqueued(Enqueued& enqueued) {
  for (const auto& allocation : enqueued.command.frees) note_change(*allocation->context, allocation->handle);
}

void append_entry(Entries& entries, const Memory& allocation, bool is_declared) {
  uint64_t id = twin_abi::kAllocation | static_cast<uint32_t>(AddressSpace::global) << twin_abi::kSpaceShift;
  if (!is_declared) id |= twin_abi::kUndeclared;
  entries.insert(entries.end(), {reinterpret_cast<uintptr_t>(allocation.handle), allocation.size, id});
}

uint64_t count_of(const Entries& entries) { return entries.size() / twin_abi::kAllocationWords; }

Entries all_allocations(const Context& context, const State& state) {
  Entries entries;
  for (const auto& [address, allocation] : state.svm_allocations()) {
    if (allocation->context.get() == &context) append_entry(entries, *allocation, /*is_declared=*/false);
  }
  return entries;
}

Entries amended_allocations(const Launch& launch, const std::set<uintptr_t>& stale, const State& state) {
  struct Amendment {
    const Memory* allocation = nullptr;
    bool is_declared = false;
  };
  std::map<const void*, Amendment> by_address;
  const auto amend = [&](const void* pointer, bool is_declared) {
    const Memory* allocation = state.find_svm(pointer).get();
    if (allocation != nullptr && allocation->context == launch.kernel->context)
      by_address[allocation->handle] = {allocation, is_declared};
  };
  for (const uintptr_t address : stale) amend(reinterpret_cast<const void*>(address), /*is_declared=*/false);
  for (const void* pointer : launch.bindings->declared_svm) amend(pointer, /*is_declared=*/true);
  for (const KernelArgument& argument : launch.arguments()) {
    const Memory* memory = argument.memory();
    if (memory != nullptr && memory->host_pointer != nullptr) amend(memory->host_pointer, /*is_declared=*/true);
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
bool renew_table(const Context& context, const Entries& entries, uint64_t changes, HiddenArguments& hidden) {
  std::optional<Buffer> buffer = upload(context, entries);
  if (!buffer) return false;
  hidden.allocations = std::make_shared<const Buffer>(std::move(*buffer));
  hidden.launch_words[twin_abi::kAllocationCount] = count_of(entries);
  const LockedState state;
  auto& table = context.attached.get<AllocationTable>();
  if (table.changes == changes) table = {.buffer = hidden.allocations, .count = count_of(entries), .changes = changes};
  return true;
}

}  // namespace

void watch_allocations() {
  observe(on_object_created);
  observe(on_svm_freed);
  observe(on_svm_free_enqueued);
}

bool add_allocation_table(const Launch& launch, HiddenArguments& hidden) {
  const Context& context = *launch.kernel->context;
  Entries amendments;
  Entries new_table;
  uint64_t changes = 0;
  {
    const LockedState state;
    auto& table = context.attached.get<AllocationTable>();
    table.stale_entries_sent += table.stale.size();
    table.drop_if_too_stale();
    changes = table.changes;
    if (!table.buffer) new_table = all_allocations(context, *state);
    amendments = amended_allocations(launch, table.stale, *state);

    hidden.allocations = table.buffer;
    hidden.launch_words[twin_abi::kAllocationCount] = table.count;
    hidden.launch_words[twin_abi::kAmendedCount] = count_of(amendments);
    hidden.launch_words[twin_abi::kStaleCount] = table.stale.size();
    hidden.launch_words[twin_abi::kAnyAddressIsValid] = context.has_system_svm() || state->unmodelled.pointers;
    for (const uintptr_t address : table.stale) amendments.insert(amendments.end(), {address, 0, twin_abi::kNoObject});
  }
  if (!hidden.allocations && !renew_table(context, new_table, changes, hidden)) return false;
  std::optional<Buffer> buffer = upload(context, amendments);
  if (buffer) hidden.amendments = std::move(*buffer);
  return buffer.has_value();
}

void drop_allocation_table(const Object& object) {
  if (auto* table = object.attached.find<AllocationTable>()) *table = {};
}

}  // namespace clvet::twin
