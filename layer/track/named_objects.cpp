#include "layer/track/named_objects.hpp"

#include "layer/runtime/safe_memory.hpp"

namespace clvet::track {

NamedObjects::NamedObjects(std::span<const uintptr_t> words, const State& state) {
  for (size_t at = 0; at < words.size(); ++at) {
    if (add(reinterpret_cast<const void*>(words[at]), state) || at == 0 || words[at] == 0) continue;
    // A count has 32 bits, and the calling convention leaves the rest of its word undefined.
    const auto count = static_cast<cl_uint>(words[at - 1]);
    const auto* list = reinterpret_cast<const void* const*>(words[at]);
    for (cl_uint index = 0; index < count; ++index) {
      if (!add(try_read<const void*>(list + index).value_or(nullptr), state)) break;
    }
  }
}

bool NamedObjects::add(const void* word, const State& state) {
  if (const auto& allocation = state.find_svm(word)) {
    memory.push_back(allocation);
    return true;
  }
  if (auto object = state.share<Memory>(word)) memory.push_back(std::move(object));
  if (const Event* event = state.find<Event>(word)) events.push_back(event->position);
  if (auto kernel = state.share<Kernel>(word)) {
    add_reachable(*kernel->bindings, state);
    kernels.push_back(std::move(kernel));
  }
  return state.find_object(word) != nullptr;
}

void NamedObjects::add_reachable(const KernelBindings& bindings, const State& state) {
  for (const KernelArgument& argument : bindings.arguments) {
    if (const Memory* bound = argument.memory()) memory.push_back(share(*bound));
  }
  for (const void* pointer : bindings.declared_pointers()) add(pointer, state);
  if (bindings.can_be_repeated() && !bindings.declared_system_svm && bindings.indirect_access == 0) return;
  for (const auto& [address, allocation] : state.svm_allocations()) memory.push_back(allocation);
}

}  // namespace clvet::track
