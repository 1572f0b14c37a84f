#include "layer/track/limits.hpp"

#include "layer/model/limit.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/internal/writable_state.hpp"

namespace clvet::track {
namespace {

void store_limit(const Memory& memory, std::optional<Limit> limit) {
  if (limit && limit->bytes == ByteRange{0, memory.size}) limit.reset();
  memory.attached.get<std::optional<Limit>>() = limit;
  if (limit) has_limits.store(true, std::memory_order_relaxed);
  notify_observers(LimitChanged{memory});
}

/// A limit that is refused still lifts the old one, which the program no longer means.
void change_limit(const void* handle, uint64_t offset, uint64_t size, CallStack call_stack, Findings& found) {
  const WritableState state;
  const Object* object = state->find_object(handle);
  const Memory* memory = object != nullptr ? state->find<Memory>(handle) : state->find_by_address(handle);
  const uint64_t start = object == nullptr && memory != nullptr ? to_word(handle) - memory->address() : 0;
  if (memory == nullptr || (!memory->is_buffer() && memory->kind != MemoryKind::svm)) {
    return run_checks(LimitRefused{handle, offset, size, object, 0}, *state, found);
  }
  state->note_change();
  const uint64_t room = memory->size - start;
  const bool fits = offset <= room && size <= room - offset;
  store_limit(*memory, fits ? std::optional(Limit{ByteRange::sized(start + offset, size), call_stack}) : std::nullopt);
  if (!fits && size != SIZE_MAX) run_checks(LimitRefused{handle, offset, size, memory, room}, *state, found);
}

}  // namespace

void declare_limit(const void* handle, uint64_t offset, uint64_t size) {
  Findings found;
  change_limit(handle, offset, size, capture_call_stack(CallId::none), found);
  report(found);
}

}  // namespace clvet::track
