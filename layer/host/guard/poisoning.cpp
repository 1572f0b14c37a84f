#include "layer/host/guard/poisoning.hpp"

#include "layer/host/address_space/heap_map.hpp"
#include "layer/host/guard/range_table.hpp"
#include "layer/host/guard/transfers.hpp"
#include "layer/host/poison.hpp"
#include "layer/runtime/call_frame.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/host_memory.hpp"

namespace clvet::guard {
namespace {

constexpr uint64_t kLongestPadding = 28;  // A struct of a float8 and an int has this much.
constexpr uint64_t kLargestSingleStruct = 128;
constexpr size_t kMaxUnwrittenRuns = 1024;

/// This is attached to a mapping. Both lists hold offsets in the storage.
struct PoisonedRanges {
  std::vector<ByteRange> poisoned;
  std::vector<ByteRange> runs;
};

/// This is attached to a storage. A kernel's writes are only inferred, so no data may be poisoned on their evidence.
struct SeenByKernel {};

bool tracks_unwritten(const Memory& memory) {
  static const bool is_wanted = settings().mode == Mode::deep && is_enabled(CheckId::uninitialized_read);
  return is_wanted && memory.tracks_unwritten();
}

/// Short runs count as padding or chance, except a single one at an end, which suggests a loop that is off by one.
std::vector<ByteRange> unwritten_runs_at(ByteRange addresses, uint64_t offset) {
  const std::span bytes(reinterpret_cast<const std::byte*>(addresses.begin), addresses.size());
  std::vector<ByteRange> runs = host::find_poisoned(bytes, sizeof host::kPoisonWord);
  const bool is_alone = runs.size() == 1 && (bytes.size() > kLargestSingleStruct || runs[0].size() == bytes.size());
  if (!is_alone || (runs[0].begin != 0 && runs[0].end != bytes.size())) {
    std::erase_if(runs, [](ByteRange run) { return run.size() <= kLongestPadding; });
  }
  runs.resize(std::min(runs.size(), kMaxUnwrittenRuns));
  for (ByteRange& run : runs) run = run.shifted(offset);
  return runs;
}

ByteRange addresses_in(const Mapping& mapping, ByteRange in_storage) {
  return in_storage.shifted(to_word(mapping.pointer) - mapping.region.offset);
}

bool is_flat(const Mapping& mapping) { return mapping.host_region == Region{0, mapping.region.width}; }

void note_launch(const Launch& launch, const State& state) {
  for (const KernelArgument& argument : launch.arguments()) {
    if (const Memory* memory = argument.memory()) memory->storage->attached.get<SeenByKernel>();
  }
  if (!follows_pointers(launch)) return;
  for (const auto& [address, allocation] : state.svm_allocations()) allocation->storage->attached.get<SeenByKernel>();
}

void record_unwritten_of_block(const Memory& memory, ByteRange source, uint64_t offset, CallStack call_stack,
                               const LockedState& lock) {
  const auto block = host::heap_map.find(source.begin);
  if (!tracks_unwritten(memory) || !block || !block->bytes.contains(source)) return;
  track::note_unwritten_by_host(memory, unwritten_runs_at(source, offset), {call_stack}, lock);
}

}  // namespace

void plan_poisoning(const Command& command, const State& state) {
  if (command.launch) note_launch(*command.launch, state);
  if (!command.maps || !command.maps->writes() || !command.maps->region.contiguous()) return;
  const Memory& memory = *command.accesses.front().memory;
  if (!tracks_unwritten(memory) || state.unmodelled.writes) return;
  std::vector<ByteRange>& poisoned = command.maps->attached.get<PoisonedRanges>().poisoned;
  const ByteRange mapped = command.maps->region.hull();
  if (command.maps->flags == CL_MAP_WRITE_INVALIDATE_REGION) return poisoned.push_back(mapped);
  if (memory.storage->attached.find<SeenByKernel>() != nullptr) return;
  poisoned = memory.storage->unwritten.all_within(mapped);
}

void poison_mapping(const Mapping& mapping) {
  auto* ranges = mapping.attached.find<PoisonedRanges>();
  if (ranges == nullptr || !is_flat(mapping)) return;
  for (const ByteRange range : ranges->poisoned) {
    host::poison({reinterpret_cast<std::byte*>(addresses_in(mapping, range).begin), range.size()});
  }
}

void find_unwritten_in_mapping(const Mapping& mapping) {
  auto* ranges = mapping.attached.find<PoisonedRanges>();
  if (ranges == nullptr || !is_flat(mapping)) return;
  for (const ByteRange range : ranges->poisoned) {
    std::ranges::copy(unwritten_runs_at(addresses_in(mapping, range), range.begin), std::back_inserter(ranges->runs));
  }
}

void record_unwritten_of_mapping(const Mapping& mapping, const Memory& memory, const LockedState& lock) {
  const auto* ranges = mapping.attached.find<PoisonedRanges>();
  if (ranges == nullptr) return;
  track::note_unwritten_by_host(memory, ranges->runs, {.call_stack = mapping.mapped, .by_mapping = true}, lock);
}

void record_unwritten_of_upload(const Command& command, const LockedState& lock) {
  if (!command.host_source || command.accesses.size() != 1) return;
  const Access& target = command.accesses.front();
  const Region source = *host_side(command, false);
  if (!source.contiguous() || !target.region.contiguous() || source.width != target.region.width) return;
  // The source may still be waiting for its own data.
  if (!command.blocking && (Order::is_gated(command.position) || driver_may_write(source.hull()))) return;
  record_unwritten_of_block(*target.memory, source.hull(), target.region.offset, command.call_stack, lock);
}

void record_unwritten_of_copy(const Memory& created, const void* source, const LockedState& lock) {
  record_unwritten_of_block(created, ByteRange::sized(to_word(source), created.size), 0, created.made, lock);
}

}  // namespace clvet::guard
