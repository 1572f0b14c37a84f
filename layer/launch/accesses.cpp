#include "layer/launch/accesses.hpp"

#include <algorithm>

namespace clvet::launch {
namespace {

Region region_of_core(const proof::Box& box, const Memory& memory) {
  if (box.extent[0] == 0) return {};
  const std::array<size_t, 3> origin{box.origin[0], box.origin[1], box.origin[2]};
  const std::array<size_t, 3> extent{box.extent[0], box.extent[1], box.extent[2]};
  const Region region = memory.kind == MemoryKind::image
                            ? memory.image.region(origin.data(), extent.data())
                            : Region::rect(origin.data(), extent.data(), box.pitch[0], box.pitch[1]);
  return region.shifted(memory.offset);
}

void add_footprint(Command& command, const KernelArgument& argument, int index, const proof::Footprint& footprint,
                   bool writes, bool atomic = false) {
  if (footprint.bytes.empty()) return;
  const Memory& memory = *argument.memory();
  ByteRange bytes = footprint.bytes.intersect({0, memory.size});
  if (bytes.empty()) return;
  Certainty certainty = footprint.certainty;
  if (memory.kind == MemoryKind::image) {
    bytes = {0, memory.size};
    certainty = std::min(certainty, Certainty::some);
  }
  // Kernels and the host may share these while a launch runs, and order their accesses with atomics.
  if (memory.kind == MemoryKind::pipe || (memory.flags & CL_MEM_SVM_ATOMICS) != 0) certainty = Certainty::possible;
  command.accesses.push_back({.memory = std::static_pointer_cast<const Memory>(argument.object),
                              .region = Region::of(bytes.shifted(memory.offset)),
                              .writes = writes,
                              .certainty = certainty,
                              .parameter = index,
                              .atomic = atomic,
                              .core = region_of_core(footprint.core, memory)});
}

void add_use_by_any_kernel(Command& command, const KernelArgument& argument, int index) {
  const Memory& memory = *argument.memory();
  const ByteRange all{0, memory.size};
  if ((memory.flags & CL_MEM_WRITE_ONLY) != 0)
    return add_footprint(command, argument, index, {all, Certainty::some}, true);
  add_footprint(command, argument, index, {all, Certainty::some}, false);
  if ((memory.flags & CL_MEM_READ_ONLY) == 0) add_footprint(command, argument, index, {all, Certainty::possible}, true);
}

/// Says whether the launch may write through a pointer that is none of its arguments.
bool may_write_anywhere(const Launch& launch) {
  if (!launch.verdict || !launch.info().summary.failure.empty()) return true;
  if (launch.proven()) return false;
  return std::ranges::any_of(launch.info().summary.accesses, [](const SummaryAccess& access) {
    return access.writes && access.target == SummaryAccess::Target::unknown;
  });
}

uint64_t changes_to_storages(const Command& command) {
  uint64_t sum = 0;
  for (auto access = command.accesses.begin(); access != command.accesses.end(); ++access) {
    const auto has_same_storage = [&](const Access& earlier) { return &earlier.storage() == &access->storage(); };
    if (std::none_of(command.accesses.begin(), access, has_same_storage)) sum += access->storage().changes;
  }
  return sum;
}

}  // namespace

void add_accesses(const State& state, Command& command) {
  command.launch->earlier_frees = state.free_count();
  const Launch& launch = *command.launch;
  command.kernel_has_changed = command.is_recorded || launch.bindings != launch.kernel->bindings;
  if (!launch.runs) return;
  for (size_t index = 0; index < launch.arguments().size(); ++index) {
    const KernelArgument& argument = launch.arguments()[index];
    const Memory* memory = argument.memory();
    if (memory == nullptr || memory->destroyed) continue;
    const size_t before = command.accesses.size();
    if (launch.verdict) {
      const proof::ArgumentUse& use = launch.verdict->uses[index];
      add_footprint(command, argument, static_cast<int>(index), use.read, false, use.only_atomic);
      add_footprint(command, argument, static_cast<int>(index), use.written, true, use.only_atomic);
    } else {
      add_use_by_any_kernel(command, argument, static_cast<int>(index));
    }
    // An allocation must outlive a launch that it is an argument of, touched or not.
    if (memory->kind == MemoryKind::svm && command.accesses.size() == before) {
      add_footprint(command, argument, static_cast<int>(index), {{0, 1}, Certainty::possible}, false);
    }
  }
  for (const void* pointer : launch.bindings->declared_pointers()) {
    const Memory* memory = state.find_by_address(pointer);
    if (memory != nullptr)
      command.accesses.push_back({share(*memory), Region::of(memory->bytes()), true, Certainty::possible});
  }
  command.writes_usm_indirectly = launch.bindings->has_indirect_access(UsmKind::device) && may_write_anywhere(launch);
  command.launch->changes += changes_to_storages(command);
}

}  // namespace clvet::launch
