#include "layer/host/guard/gaps.hpp"

#include "layer/host/guard/transfers.hpp"
#include "layer/host/guard/watches.hpp"
#include "layer/host/heap.hpp"
#include "layer/host/unwritten.hpp"
#include "layer/launch/twin/written.hpp"
#include "layer/runtime/call_frame.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::guard {
namespace {

constexpr uint64_t kLongestPadding = 28;  // as in a struct of a float8 and an int
constexpr uint64_t kLargestSingleStruct = 128;
constexpr size_t kMaxGaps = 1024;

/// Attached to a mapping. Both are in the storage's offsets.
struct Marks {
  std::vector<ByteRange> marked;
  std::vector<ByteRange> gaps;
};

/// Attached to a storage. What a kernel writes is worked out, and no data may be overwritten on the strength of that.
struct SeenByKernel {};

bool tracks_gaps(const Memory& memory) {
  static const bool is_wanted = settings().mode == Mode::deep && is_enabled(CheckId::uninitialized_read);
  const bool has_host_copy = (memory.flags & CL_MEM_USE_HOST_PTR) != 0;
  return is_wanted && !has_host_copy && !memory.shared_outside && !memory.is_fine_grained() && !memory.image.mipmapped;
}

/// Short runs are taken for padding or for chance, but for a single one at an end: a loop that is off by one.
std::vector<ByteRange> gaps_at(ByteRange addresses, uint64_t offset) {
  const std::span bytes(reinterpret_cast<const std::byte*>(addresses.begin), addresses.size());
  std::vector<ByteRange> gaps = host::find_unwritten(bytes, sizeof host::kUnwrittenWord);
  const bool is_alone = gaps.size() == 1 && (bytes.size() > kLargestSingleStruct || gaps[0].size() == bytes.size());
  if (!is_alone || (gaps[0].begin != 0 && gaps[0].end != bytes.size())) {
    std::erase_if(gaps, [](ByteRange gap) { return gap.size() <= kLongestPadding; });
  }
  gaps.resize(std::min(gaps.size(), kMaxGaps));
  for (ByteRange& gap : gaps) gap = gap.shifted(offset);
  return gaps;
}

void keep_gaps(const Memory& memory, const std::vector<ByteRange>& gaps, CallStack call_stack, bool by_mapping) {
  if (gaps.empty()) return;
  for (const ByteRange gap : gaps) memory.storage->unwritten.add(gap);
  memory.storage->attached.get<HostGap>() = {gaps.front().hull(gaps.back()), call_stack, by_mapping};
  // The device's record of single bytes starts again from the ranges.
  const Memory* root = &memory;
  while (root->source() != nullptr) root = root->source();
  twin::drop_written_shadows(*share(*root));
}

ByteRange addresses_in(const Mapping& mapping, ByteRange in_storage) {
  return in_storage.shifted(to_word(mapping.pointer) - mapping.region.offset);
}

bool is_flat(const Mapping& mapping) { return mapping.host_region == Region{0, mapping.region.width}; }

void note_launch(const Launch& launch, const State& state) {
  for (const KernelArgument& argument : launch.kernel->arguments) {
    if (const Memory* memory = argument.memory()) memory->storage->attached.get<SeenByKernel>();
  }
  if (!follows_pointers(launch)) return;
  for (const auto& [address, allocation] : state.svm_allocations()) allocation->storage->attached.get<SeenByKernel>();
}

void keep_gaps_of_block(const Memory& memory, ByteRange source, uint64_t offset, CallStack call_stack) {
  const auto block = host::heap_map.find(source.begin);
  if (!tracks_gaps(memory) || !block || !block->bytes.contains(source)) return;
  keep_gaps(memory, gaps_at(source, offset), call_stack, false);
}

}  // namespace

void plan_marks(const Command& command, const State& state) {
  if (command.launch) note_launch(*command.launch, state);
  if (!command.maps || !command.maps->writes() || !command.maps->region.contiguous()) return;
  const Memory& memory = *command.accesses.front().memory;
  if (!tracks_gaps(memory) || state.unmodelled.writes) return;
  std::vector<ByteRange>& marked = command.maps->attached.get<Marks>().marked;
  ByteRange rest = command.maps->region.hull();
  if (command.maps->flags == CL_MAP_WRITE_INVALIDATE_REGION) return marked.push_back(rest);
  if (memory.storage->attached.find<SeenByKernel>() != nullptr) return;
  while (const auto gap = memory.storage->unwritten.first_within(rest)) {
    marked.push_back(*gap);
    rest.begin = gap->end;
  }
}

void mark_mapping(const Mapping& mapping) {
  auto* marks = mapping.attached.find<Marks>();
  if (marks == nullptr || !is_flat(mapping)) return;
  for (const ByteRange range : marks->marked) {
    host::mark_unwritten({reinterpret_cast<std::byte*>(addresses_in(mapping, range).begin), range.size()});
  }
}

void find_gaps_in_mapping(Mapping& mapping) {
  auto* marks = mapping.attached.find<Marks>();
  if (marks == nullptr || !is_flat(mapping)) return;
  for (const ByteRange range : marks->marked) {
    std::ranges::copy(gaps_at(addresses_in(mapping, range), range.begin), std::back_inserter(marks->gaps));
  }
}

void keep_gaps_of_mapping(const Mapping& mapping, const Memory& memory) {
  if (const auto* marks = mapping.attached.find<Marks>()) keep_gaps(memory, marks->gaps, mapping.mapped, true);
}

void keep_gaps_of_upload(const Command& command) {
  if (!command.host_source || command.accesses.size() != 1) return;
  const Access& target = command.accesses.front();
  const Region source = *host_side(command, false);
  if (!source.contiguous() || !target.region.contiguous() || source.width != target.region.width) return;
  // The source may still be waiting for its own data.
  if (!command.blocking && (Order::is_gated(command.position) || driver_may_write(source.hull()))) return;
  keep_gaps_of_block(*target.memory, source.hull(), target.region.offset, command.call_stack);
}

void keep_gaps_of_copy(const Memory& created, const void* source) {
  keep_gaps_of_block(created, ByteRange::sized(to_word(source), created.size), 0, created.made);
}

}  // namespace clvet::guard
