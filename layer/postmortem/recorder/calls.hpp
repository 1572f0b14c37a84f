// Writes the entry of a call. All of this is inline, because a repeated call has little else to do.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <span>

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"
#include "layer/postmortem/recorder/file.hpp"
#include "layer/postmortem/recorder/notes.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet::recorder {

// These are the places of arguments in their calls.
inline constexpr uint32_t kArgumentIndex = 1;  // These two belong to clSetKernelArg.
inline constexpr uint32_t kArgumentValue = 3;
inline constexpr uint32_t kLaunchKernel = 1;  // The rest belong to clEnqueueNDRangeKernel.
inline constexpr uint32_t kGlobalSize = 4;
inline constexpr uint32_t kLocalSize = 5;
inline constexpr uint32_t kWaitList = 7;

inline constexpr int kListItemsKept = 2;

/// Only a call in progress is sure to still own its entry.
inline CallEntry& entry_of(const CallFrame& frame) { return *frame.ticket.entry; }

inline bool is_in_progress(CallEntry& entry) {
  return std::atomic_ref(entry.left).load(std::memory_order_acquire) == 0 &&
         std::atomic_ref(entry.sequence).load(std::memory_order_acquire) != 0;
}

/// Passes over calls in progress: one that hangs must outlast the calls of other threads.
[[gnu::noinline]] Ticket claim_another_entry();

inline Ticket claim_next_entry() {
  const uint64_t sequence = std::atomic_ref(file->header.last_sequence).fetch_add(1, std::memory_order_relaxed) + 1;
  CallEntry* entry = &file->calls[sequence % file->calls.size()];
  // GCC would otherwise work the address out anew for each field.
  asm("" : "+r"(entry));
  return {sequence, entry};
}

/// The entry stays hidden until it is published.
inline Ticket open_entry(CallId call, StackId stack) {
  Ticket ticket = claim_next_entry();
  if (is_in_progress(*ticket.entry)) ticket = claim_another_entry();
  CallEntry& entry = *ticket.entry;
  // The ring is larger than the processor's nearest caches. Nearly every call writes these three lines.
  const CallEntry* next = &entry + 1;
  __builtin_prefetch(next, 1);
  __builtin_prefetch(next->words.data(), 1);
  __builtin_prefetch(next->pointees.data(), 1);
  store_ordered(entry.sequence, 0);
  store_ordered(entry.left, 0);
  entry.entered = now();
  if (entry.entered >= next_calibration.load(std::memory_order_relaxed)) calibrate(entry.entered);
  entry.made = 0;
  entry.thread = this_thread.number;
  entry.stack = note_of_stack(stack);
  entry.call = static_cast<uint16_t>(call);
  entry.pointee_count = 0;
  return ticket;
}

inline void publish_entry(Ticket ticket) { store_ordered(ticket.entry->sequence, ticket.sequence); }

/// Reading the clock takes as long as a driver does to set an argument, so such a call may end when it began.
enum class Duration : uint8_t { measured, none };

inline void close_entry(Ticket ticket, uint64_t result, cl_int status, Duration duration = Duration::measured) {
  CallEntry& entry = *ticket.entry;
  if (entry.sequence != ticket.sequence) return;  // It began in the parent of a fork.
  entry.result = result;
  entry.status = status;
  store_ordered(entry.left, duration == Duration::measured ? now() : entry.entered);
}

inline void add_pointee(CallEntry& entry, Pointee pointee) {
  if (entry.pointee_count < entry.pointees.size()) entry.pointees[entry.pointee_count++] = pointee;
}

[[gnu::noinline]] void add_value(CallEntry& entry, const Kernel& kernel, const KernelArgument& argument);

inline void add_range(CallEntry& entry, const GivenRange& range) {
  for (cl_uint axis = 0; range.dimensions <= 3 && axis < range.dimensions; ++axis) {
    if (range.global) add_pointee(entry, {(*range.global)[axis], kGlobalSize});
    if (range.local) add_pointee(entry, {(*range.local)[axis], kLocalSize});
  }
}

/// These write at once what the observers of any other call write step by step.
template <class Call>
Ticket enter_repeated_argument(const Call& call, const Kernel& kernel, const KernelArgument& argument) {
  const Ticket ticket = open_entry(Call::kId, argument.call_stack.id);
  CallEntry& entry = *ticket.entry;
  const auto words = call.words();
  std::memcpy(entry.words.data(), words.data(), sizeof words);
  entry.object_arguments = 1;
  if (argument.kind == KernelArgument::Kind::object) {
    entry.pointee_count = 1;
    entry.pointees[0] = {word_of(argument.object->label), kArgumentValue, 1};
  } else if (argument.kind == KernelArgument::Kind::value) {
    add_value(entry, kernel, argument);
  }
  entry.words[0] = word_of(kernel.label);
  entry.name = note_of_name(kernel);
  publish_entry(ticket);
  return ticket;
}

inline Ticket enter_repeated_launch(const call::EnqueueNDRangeKernel& call, const Command& command,
                                    const State& state) {
  const Kernel& kernel = *command.launch->kernel;
  const Ticket ticket = open_entry(call.kId, command.call_stack.id);
  CallEntry& entry = *ticket.entry;
  const auto words = call.words();
  std::memcpy(entry.words.data(), words.data(), sizeof words);
  entry.words[0] = word_of(command.queue->label);
  entry.words[kLaunchKernel] = word_of(kernel.label);
  entry.object_arguments = 1U | 1U << kLaunchKernel;
  entry.name = note_of_name(kernel);
  for (cl_uint index = 0; index < std::min<cl_uint>(call.num_events_in_wait_list, kListItemsKept); ++index) {
    add_pointee(entry, {word_of(state.find_object(call.event_wait_list[index])->label), kWaitList, 1});
  }
  add_range(entry, command.launch->given);
  publish_entry(ticket);
  return ticket;
}

}  // namespace clvet::recorder
