#include "checks/mappings/open_mappings.hpp"

namespace clvet::checks::map_leak {
namespace {

template <class Report>
void for_each_open_mapping(const Object& object, const State& state, Report report) {
  if (object.type != ObjectType::memory) return;
  const auto& memory = static_cast<const Memory&>(object);
  const auto by = memory.kind == MemoryKind::svm ? MappingTable::By::region : MappingTable::By::object;
  memory.storage->mappings.find({by, memory.bytes()}, state.order, [&](const Mapping& mapping) {
    if (mapping.memory_serial != memory.serial) return false;
    report(mapping)
        .detail("{} are mapped {}", mapped_text(mapping), purpose_text(mapping))
        .about(object)
        .advise("enqueue an unmap for every map, before the memory is released");
    return false;
  });
}

void on_release(const LastRelease& release, const State& state, Findings& out) {
  for_each_open_mapping(release.object, state, [&](const Mapping& mapping) -> Finding& {
    return out.add("{} is released while it is still mapped", release.object.describe()).see("mapped", mapping.mapped);
  });
}

void on_exit(const ProcessExit&, const State& state, Findings& out) {
  for (const Object* object : state.live_objects()) {
    if (object->references == 0 || object->inherited) continue;
    for_each_open_mapping(*object, state, [&](const Mapping& mapping) -> Finding& {
      return out.add("{} is still mapped at exit", object->describe()).at(mapping.mapped);
    });
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_release);
  listener.on(on_exit);
}

}  // namespace clvet::checks::map_leak
