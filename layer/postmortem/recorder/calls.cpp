#include "layer/postmortem/recorder/calls.hpp"

#include <algorithm>
#include <cstring>

#include "common/base/errno_kept.hpp"
#include "layer/model/events.hpp"
#include "layer/postmortem/recorder/notes.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/report/log_file.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::recorder {
namespace {

void on_call_entered(CallEntered& event) {
  CallFrame& frame = event.frame;
  frame.ticket = open_entry(frame.id, frame.caller_stack().id);
  CallEntry& entry = entry_of(frame);
  entry.name = frame.extension_name != nullptr ? note_of_name(frame.extension_name) : 0;
  entry.object_arguments = 0;
  std::ranges::copy(frame.words, entry.words.begin());
  publish_entry(frame.ticket);
}

void on_argument_stored(ArgumentStored& event) {
  if (event.argument.kind != KernelArgument::Kind::value) return;
  add_value(entry_of(*this_thread.frame), event.kernel, event.argument);
}

const Label* label_of(const HandleUse& use) {
  if (use.object != nullptr) return &use.object->label;
  return use.tombstone != nullptr ? &use.tombstone->label : nullptr;
}

void on_handles(HandlesUsed& event) {
  CallEntry& entry = entry_of(event.frame);
  const ArgumentInfo* first = info_of(event.frame.id).arguments.data();
  for (const HandleUse& use : event.handles) {
    const Label* label = label_of(use);
    if (label == nullptr || use.index >= kListItemsKept) continue;
    const auto argument = static_cast<uint32_t>(use.argument - first);
    if (use.index >= 0) {
      add_pointee(entry, {word_of(*label), argument, 1});
      continue;
    }
    entry.words[argument] = word_of(*label);
    entry.object_arguments |= 1U << argument;
    if (use.object != nullptr && use.object->type == ObjectType::kernel) {
      entry.name = note_of_name(*static_cast<const Kernel*>(use.object));
    }
  }
}

void on_argument_handle(ArgumentHandle& event) {
  if (const Label* label = label_of(event.use)) {
    add_pointee(entry_of(*this_thread.frame), {word_of(*label), kArgumentValue, 1});
  }
}

void on_submitting(Submitting& event) {
  const CallFrame& frame = *this_thread.frame;
  if (event.command.launch && frame.id == CallId::EnqueueNDRangeKernel)
    add_range(entry_of(frame), event.command.launch->given);
}

/// A wait is where a process hangs, so its whole stack is worth the time.
void on_waiting(Waiting& /*event*/) {
  entry_of(*this_thread.frame).stack = note_of_stack(this_thread.frame->call_stack().id);
}

RecordedCall decode(const CallEntry& entry) {
  const double tick_length = std::atomic_ref(file->header.tick_length).load(std::memory_order_relaxed);
  return Decoder({file->notes.data(), file->notes.size()}, tick_length).call(entry);
}

void trace_call(CallLeft& event) {
  CallEntry entry = entry_of(event.frame);
  entry.result = event.frame.result;
  entry.status = event.frame.status;
  entry.left = now();
  const ErrnoKept errno_kept;
  write_log(to_log_line(log_origin(), decode(entry)));
}

}  // namespace

Ticket claim_another_entry() {
  for (size_t tries = 1;; ++tries) {
    ++std::atomic_ref(file->header.sequences_skipped);
    const Ticket ticket = claim_next_entry();
    if (!is_in_progress(*ticket.entry) || tries == file->calls.size()) return ticket;
  }
}

void add_value(CallEntry& entry, const Kernel& kernel, const KernelArgument& argument) {
  const Parameter* parameter = kernel.parameter(entry.words[kArgumentIndex]);
  uint32_t type = kValueBytes;
  if (parameter != nullptr) type |= static_cast<uint32_t>(parameter->type.number) | parameter->type.lane_size << 8;
  if (uint32_t bits = 0; argument.bytes.size() == sizeof bits) {
    std::memcpy(&bits, argument.bytes.data(), sizeof bits);
    return add_pointee(entry, {bits, type});
  }
  const size_t size = std::min(argument.bytes.size(), entry.pointees.size() * sizeof(uint64_t));
  for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, argument.bytes.data() + offset, std::min(sizeof word, size - offset));
    add_pointee(entry, {word, type});
  }
}

std::vector<RecordedCall> calls_in_progress() {
  std::vector<RecordedCall> calls;
  for (CallEntry& entry : file->calls) {
    if (is_in_progress(entry)) calls.push_back(decode(entry));
  }
  std::ranges::sort(calls, {}, &RecordedCall::sequence);
  return calls;
}

void observe_calls() {
  observe(on_call_entered);
  observe(on_argument_stored);
  observe(on_handles);
  observe(on_argument_handle);
  observe(on_submitting);
  observe(on_waiting);
  if (settings().trace) {
    forbid_repeats();
    observe(trace_call);  // This must run while the slot is still the call's own.
  }
  observe<CallLeft>([](CallLeft& event) { close_entry(event.frame.ticket, event.frame.result, event.frame.status); });
}

}  // namespace clvet::recorder
