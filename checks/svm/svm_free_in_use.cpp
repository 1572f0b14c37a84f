#include <algorithm>

#include "checks/check.hpp"
#include "checks/wording.hpp"

namespace clvet::checks::svm_free_in_use {
namespace {

/// `free` is the position of a clEnqueueSVMFree. A default position stands for a free by the host.
const Use* last_unfinished_use(const Memory& allocation, const Position& free, const State& state) {
  const auto& uses = allocation.storage->uses;
  const auto use = std::find_if(uses.rbegin(), uses.rend(),
                                [&](const Use& each) { return !state.order.precedes(each.position.tick, free); });
  return use == uses.rend() || state.unmodelled.ordering ? nullptr : &*use;
}

Finding& report_use(const Memory& allocation, const Use& use, Findings& out) {
  return out.add("{} is freed while {} may still be using it", allocation.describe(), describe(use))
      .detail("{}", memory_text(allocation))
      .detail("nothing has waited for that command, on queue #{}", use.queue_number)
      .see("still in use", use.call_stack)
      .about(allocation);
}

void check_buffers(const Memory& allocation, const State& state, Findings& out) {
  if (allocation.holders == 0) return;
  for (const Object* object : state.live_objects()) {
    if (object->parent.get() != &allocation) continue;
    out.add("{} is freed while {}, which was made from it, is alive", allocation.describe(), object->describe())
        .detail("{}", memory_text(allocation))
        .about(*object)
        .about(allocation)
        .distinguish("buffer")
        .advise("release the buffer first");
    return;
  }
}

void on_free(const LastRelease& release, const State& state, Findings& out) {
  if (release.object.type != ObjectType::memory) return;
  const auto& allocation = static_cast<const Memory&>(release.object);
  if (allocation.kind != MemoryKind::svm) return;
  const CallId call = this_thread.frame->id;
  const Use* use = call != CallId::MemBlockingFreeINTEL ? last_unfinished_use(allocation, {}, state) : nullptr;
  if (use != nullptr) {
    report_use(allocation, *use, out)
        .rule("{} does not wait for commands", name_of(call))
        .advise("call clFinish before the free, or use {}",
                allocation.is_usm() ? "clMemBlockingFreeINTEL" : "clEnqueueSVMFree");
  }
  check_buffers(allocation, state, out);
}

void on_command(const Command& command, const State& state, Findings& out) {
  for (const auto& allocation : command.frees) {
    const Use* use = last_unfinished_use(*allocation, command.position, state);
    if (use == nullptr) continue;
    Finding& finding = report_use(*allocation, *use, out).advise("put that command's event in this one's wait list");
    finding.deferral = unless_ordered_by_host(use->position, command.position);
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_free);
  listener.on(on_command);
}

}  // namespace clvet::checks::svm_free_in_use
