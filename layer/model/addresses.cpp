#include "layer/model/addresses.hpp"

#include <algorithm>

namespace clvet {
namespace {

bool declares(const KernelBindings& bindings, const Memory& memory) {
  if (bindings.has_indirect_access(memory.usm)) return true;
  const auto shares_storage = [&](const KernelArgument& argument) {
    return argument.memory() != nullptr && argument.memory()->storage == memory.storage;
  };
  const auto points_inside = [&](const void* pointer) {
    return reinterpret_cast<uintptr_t>(pointer) - memory.address() < memory.size;
  };
  return std::ranges::any_of(bindings.arguments, shares_storage) ||
         std::ranges::any_of(bindings.declared_pointers(), points_inside);
}

}  // namespace

std::optional<ResolvedAddress> resolve_address(const State& state, const KernelBindings& bindings, uint64_t address) {
  const Memory* memory = state.find_by_address_or_its_end(reinterpret_cast<const void*>(address));
  if (memory == nullptr) return std::nullopt;
  return ResolvedAddress{memory, address - memory->address(), declares(bindings, *memory)};
}

const Memory* find_freed_before(const Launch& launch, const State& state, uint64_t address) {
  const auto* pointer = reinterpret_cast<const void*>(address);
  const Memory* freed = state.find_by_address(pointer) == nullptr ? state.find_freed_svm(pointer) : nullptr;
  return freed != nullptr && freed->free_number <= launch.earlier_frees ? freed : nullptr;
}

}  // namespace clvet
