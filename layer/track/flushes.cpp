#include "layer/track/flushes.hpp"

#include "layer/model/flushes.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::track {
namespace {

// A program that is this far ahead of its flushes repeats itself.
constexpr size_t kMostUnflushedWaits = 256;

}  // namespace

void note_unflushed_waits(const Command& command, const State& state, std::span<const cl_event> wait_list) {
  for (cl_event handle : wait_list) {
    const Event& event = *state.find<Event>(handle);
    const Queue* queue = event.queue();
    if (queue == nullptr || queue == command.queue.get() || event.context != command.queue->context) continue;
    if (state.order.is_complete(event.position.tick) || !is_enabled(CheckId::unflushed_event)) continue;
    if (event.serial <= queue->attached.get<LastFlush>().serial) continue;
    UnflushedWaits& waits = event.context->attached.get<UnflushedWaits>();
    if (waits.size() < kMostUnflushedWaits)
      waits.push_back({share(event), command.position, command.call_stack, command.queue->label});
  }
}

}  // namespace clvet::track
