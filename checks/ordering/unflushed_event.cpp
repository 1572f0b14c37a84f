// Another thread may flush a queue while the host blocks. So a finding waits until the thread that blocked flushes the
// queue itself, or the process hangs or exits.
#include <algorithm>

#include "checks/check.hpp"
#include "layer/model/events/postmortem.hpp"
#include "layer/model/flushes.hpp"

namespace clvet::checks::unflushed_event {
namespace {

void report(const UnflushedWait& wait, Findings& out) {
  const Queue& source = *wait.event->queue();
  Finding& finding = out.add("{} on {} waits for an event of {}, which nothing flushed before the host blocked",
                             name_of(wait.call_stack.call), wait.queue.text(), source.describe());
  finding.at(wait.call_stack)
      .detail("{} comes from {}, which the driver may keep back for ever", wait.event->describe(),
              name_of(wait.event->made.call))
      .about(*wait.event)
      .about(source)
      .rule("a queue must be flushed for a command of another queue to wait for its events")
      .advise("call clFlush on {} after the command that makes the event", source.describe());
  if (wait.blocked.id != wait.call_stack.id) finding.see("blocked", wait.blocked);
}

void note_flush(const Queue& queue, const State& state, Findings& out) {
  queue.attached.get<LastFlush>().serial = state.births();
  auto* waits = queue.context->attached.find<UnflushedWaits>();
  if (waits == nullptr) return;
  const auto is_settled = [&](const UnflushedWait& wait) { return wait.event->queue() == &queue; };
  for (const UnflushedWait& wait : *waits) {
    if (is_settled(wait) && wait.blocked_thread == thread_number()) report(wait, out);
  }
  std::erase_if(*waits, is_settled);
}

template <class Call>
void on_flush(const Call& call, const State& state, Findings& out) {
  note_flush(*state.find<Queue>(call.command_queue), state, out);
}

void on_wait_for_events(const call::WaitForEvents& call, const State& state, Findings& out) {
  for (cl_uint index = 0; call.event_list != nullptr && index < call.num_events; ++index) {
    if (const Queue* queue = state.find<Event>(call.event_list[index])->queue()) note_flush(*queue, state, out);
  }
}

void note_block(const Context& context, const Wait& block, const State& state) {
  auto* waits = context.attached.find<UnflushedWaits>();
  if (waits == nullptr || state.unmodelled.ordering) return;
  std::erase_if(*waits, [&](const UnflushedWait& wait) {
    return wait.blocked_thread == 0 && state.order.is_complete(wait.event->position.tick);
  });
  for (UnflushedWait& wait : *waits) {
    const auto depends_on_it = [&](const Position& awaited) {
      return awaited.tick == wait.position.tick || state.order.precedes(wait.position.tick, awaited);
    };
    const auto is_same_mistake = [&](const UnflushedWait& other) {
      return other.blocked_thread != 0 && other.call_stack.id == wait.call_stack.id &&
             other.call_stack.region == wait.call_stack.region;
    };
    if (wait.blocked_thread != 0 || std::ranges::none_of(block.positions, depends_on_it)) continue;
    if (std::ranges::any_of(*waits, is_same_mistake)) continue;
    wait.blocked = this_thread.frame->call_stack();
    wait.blocked_thread = thread_number();
  }
}

void on_wait(const Wait& block, const State& state, Findings& out) {
  const std::span<const uint64_t> words = block.frame.words;
  if (block.frame.id == CallId::WaitForEvents) {
    const Event& first = *state.find<Event>(*reinterpret_cast<const cl_event*>(words[1]));
    if (first.context) note_block(*first.context, block, state);
  } else if (const Queue* queue = state.find<Queue>(reinterpret_cast<const void*>(words[0]))) {
    note_flush(*queue, state, out);
    note_block(*queue->context, block, state);
  }
}

template <class End>
void on_end(const End&, const State& state, Findings& out) {
  for (const Object* object : state.live_objects()) {
    const auto* waits = object->attached.find<UnflushedWaits>();
    for (size_t index = 0; waits != nullptr && index < waits->size(); ++index) {
      if ((*waits)[index].blocked_thread != 0) report((*waits)[index], out);
    }
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_flush<call::Flush>);
  listener.on(on_flush<call::ReleaseCommandQueue>);
  listener.on(on_wait_for_events);
  listener.on(on_wait);
  listener.on(on_end<Hang>);
  listener.on(on_end<ProcessExit>);
}

}  // namespace clvet::checks::unflushed_event
