#include "layer/postmortem/recorder/calls.hpp"

#include <algorithm>
#include <cstring>

#include "layer/model/events.hpp"
#include "layer/postmortem/recorder/notes.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/report/log_file.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::recorder {
namespace {

constexpr int kListItemsKept = 2;

// These are the places of arguments in their calls.
constexpr uint32_t kArgumentIndex = 1;  // These two belong to clSetKernelArg.
constexpr uint32_t kArgumentValue = 3;
constexpr uint32_t kGlobalSize = 4;  // These two belong to clEnqueueNDRangeKernel.
constexpr uint32_t kLocalSize = 5;

bool is_in_progress(CallEntry& entry) {
  return std::atomic_ref(entry.sequence).load(std::memory_order_acquire) != 0 &&
         std::atomic_ref(entry.left).load(std::memory_order_acquire) == 0;
}

/// Passes over calls in progress: one that hangs must outlast the calls of other threads.
uint64_t claim_sequence() {
  for (size_t tries = 0;; ++tries) {
    const uint64_t sequence = std::atomic_ref(file->header.last_sequence).fetch_add(1, std::memory_order_relaxed) + 1;
    if (!is_in_progress(file->calls[sequence % file->calls.size()]) || tries == file->calls.size()) return sequence;
    ++std::atomic_ref(file->header.sequences_skipped);
  }
}

/// The ring is larger than the processor's nearest caches.
void prefetch_entries_after(const CallEntry& entry) {
  constexpr size_t kCacheLine = 64;
  const char* next = reinterpret_cast<const char*>(&entry + 1);
  for (size_t offset = 0; offset < sizeof entry; offset += kCacheLine) __builtin_prefetch(next + offset, 1);
}

void add_pointee(CallEntry& entry, Pointee pointee) {
  if (entry.pointee_count < entry.pointees.size()) entry.pointees[entry.pointee_count++] = pointee;
}

CallEntry& open_entry(CallFrame& frame, CallStack call_stack) {
  const Note stack = note_of_stack(call_stack.id);
  frame.ticket = claim_sequence();

  CallEntry& entry = entry_of(frame);
  prefetch_entries_after(entry);
  store_ordered(entry.sequence, 0);
  store_ordered(entry.left, 0);
  entry.entered = now();
  entry.made = 0;
  entry.thread = thread_number();
  entry.stack = stack;
  entry.name = frame.extension_name != nullptr ? note_of_name(frame.extension_name) : 0;
  entry.call = static_cast<uint16_t>(frame.id);
  entry.object_arguments = 0;
  entry.pointee_count = 0;
  std::ranges::copy(frame.words, entry.words.begin());
  store_ordered(entry.sequence, frame.ticket);
  return entry;
}

void on_call_entered(CallEntered& event) { open_entry(event.frame, event.frame.caller_stack()); }

void add_value(CallEntry& entry, const Kernel& kernel, const KernelArgument& argument) {
  if (argument.kind != KernelArgument::Kind::value) return;
  const Parameter* parameter = kernel.parameter(entry.words[kArgumentIndex]);
  uint32_t type = kValueBytes;
  if (parameter != nullptr) type |= static_cast<uint32_t>(parameter->type.number) | parameter->type.lane_size << 8;
  const size_t size = std::min(argument.bytes.size(), entry.pointees.size() * sizeof(uint64_t));
  for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
    uint64_t word = 0;
    argument.bytes.copy(reinterpret_cast<char*>(&word), sizeof word, offset);
    add_pointee(entry, {word, type});
  }
}

void on_argument_stored(ArgumentStored& event) {
  add_value(entry_of(*this_thread.frame), event.kernel, event.argument);
}

void on_argument_set_again(ArgumentSetAgain& event) {
  CallEntry& entry = open_entry(event.frame, event.argument.call_stack);
  entry.words[0] = word_of(event.kernel.label);
  entry.object_arguments = 1;
  entry.name = note_of_name(event.kernel.name->c_str());
  if (const auto& object = event.argument.object) add_pointee(entry, {word_of(object->label), kArgumentValue, 1});
  add_value(entry, event.kernel, event.argument);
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
      entry.name = note_of_name(static_cast<const Kernel*>(use.object)->name->c_str());
    }
  }
}

void on_argument_handle(ArgumentHandle& event) {
  if (const Label* label = label_of(event.use)) {
    add_pointee(entry_of(*this_thread.frame), {word_of(*label), kArgumentValue, 1});
  }
}

void on_submitting(Submitting& event) {
  const Command& command = event.command;
  CallEntry& entry = entry_of(*this_thread.frame);
  if (!command.launch || this_thread.frame->id != CallId::EnqueueNDRangeKernel) return;
  const GivenRange& range = command.launch->given;
  for (cl_uint axis = 0; range.dimensions <= 3 && axis < range.dimensions; ++axis) {
    if (range.global) add_pointee(entry, {(*range.global)[axis], kGlobalSize});
    if (range.local) add_pointee(entry, {(*range.local)[axis], kLocalSize});
  }
}

/// A wait is where a process hangs, so its whole stack is worth the time.
void on_waiting(Waiting& /*event*/) {
  entry_of(*this_thread.frame).stack = note_of_stack(this_thread.frame->call_stack().id);
}

void on_call_left(CallLeft& event) {
  CallEntry& entry = entry_of(event.frame);
  if (entry.sequence != event.frame.ticket) return;  // It began in the parent of a fork.
  entry.result = event.frame.result;
  entry.status = event.frame.status;
  store_ordered(entry.left, now());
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
  const int saved_errno = errno;
  write_log(to_log_line(log_origin(), decode(entry)));
  errno = saved_errno;
}

}  // namespace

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
  observe(on_argument_set_again);
  observe(on_argument_stored);
  observe(on_handles);
  observe(on_argument_handle);
  observe(on_submitting);
  observe(on_waiting);
  if (settings().trace) observe(trace_call);  // This must run while the slot is still the call's own.
  observe(on_call_left);
}

}  // namespace clvet::recorder
