#include <algorithm>

#include "checks/calls/common/rule.hpp"
#include "checks/mappings/open_mappings.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::invalid_unmap {
namespace {

constexpr Rule kMappedPointer{"clEnqueueUnmapMemObject clEnqueueSVMUnmap", CL_INVALID_VALUE,
                              "an unmap takes the pointer of an open mapping of the same memory"};

const Mapping* open_mapping_elsewhere(const void* pointer, const State& state) {
  for (const Object* object : state.live_objects()) {
    if (object->type != ObjectType::memory) continue;
    for (const auto& mapping : static_cast<const Memory*>(object)->storage->mappings) {
      if (mapping->open && mapping->pointer == pointer) return mapping.get();
    }
  }
  return nullptr;
}

void explain(const Memory& memory, const void* pointer, const State& state, Finding& finding) {
  const Storage& storage = *memory.storage;
  if (const Mapping* other = open_mapping_elsewhere(pointer, state)) {
    finding.detail("the pointer is that of a mapping of {}", other->memory_label.text())
        .see("mapped", other->mapped)
        .advise("unmap it with the memory object that it was mapped from");
    return;
  }
  for (const auto& mapping : storage.mappings) {
    if (!mapping->open || mapping->memory.lock().get() != &memory) continue;
    const uint64_t distance = to_word(pointer) - to_word(mapping->pointer);
    if (distance > mapping->host_region.hull().size()) continue;
    finding
        .detail("the pointer is {} past the start of the mapping of {}", counted(distance, "byte"),
                mapped_text(*mapping))
        .see("mapped", mapping->mapped)
        .advise("keep the pointer that the map call returned, and unmap that");
    return;
  }
  if (pointer != nullptr && pointer == storage.last_unmapped_pointer) {
    finding.detail("this mapping has been unmapped already")
        .see("unmapped", storage.last_unmap)
        .advise("unmap it once");
    return;
  }
  const auto open = std::ranges::count_if(storage.mappings, [](const auto& mapping) { return mapping->open; });
  finding.detail("the pointer is {}; open mappings of this memory: {}", pointer, open);
  if (pointer == nullptr) finding.advise("test the status of the map call, which returns NULL when it fails");
}

void check(CallId call, const Memory& memory, const void* pointer, const State& state, Findings& out) {
  if (memory.find_open_mapping(pointer)) return;
  Finding& finding =
      out.add("{} is given a pointer that no open mapping of {} returned", name_of(call), memory.describe());
  explain(memory, pointer, state, finding);
  cite(finding.detail("{}", memory_text(memory)), kMappedPointer).about(memory);
}

void on_unmap(const call::EnqueueUnmapMemObject& call, const State& state, Findings& out) {
  check(call.kId, *state.find<Memory>(call.memobj), call.mapped_ptr, state, out);
}

void on_svm_unmap(const call::EnqueueSVMUnmap& call, const State& state, Findings& out) {
  const Memory* allocation = state.find_svm_or_its_end(call.svm_ptr);
  if (allocation != nullptr && !allocation->is_fine_grained()) check(call.kId, *allocation, call.svm_ptr, state, out);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_unmap);
  listener.on(on_svm_unmap);
}

}  // namespace clvet::checks::invalid_unmap
