// Keeps each storage's InferredType up to date.
#include "layer/track/inferred_types.hpp"

#include <tuple>
#include "layer/host/address_space/heap_map.hpp"
#include "layer/model/events.hpp"
#include "layer/model/inferred_type.hpp"
#include "layer/model/limit.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::inferred_types {
namespace {

/// Only deep mode takes access to a block's pages away.
bool lies_in_readable_block(const void* source, size_t size) {
  if (settings().mode == Mode::deep) return false;
  const std::optional<host::HeapMap::Entry> block = host::heap_map.find(to_word(source));
  return block && block->status != host::HeapMap::Status::freed && to_word(source) + size <= block->bytes.end;
}

/// Only a storage's first upload is looked at, since reading a source that the driver has not read can cost a system
/// call.
void sample(const Storage& storage, ByteRange bytes, const void* source, bool was_read, CallStack call_stack) {
  const InferredType* known = storage.attached.find<InferredType>();
  if ((known != nullptr && known->sampled) || bytes.begin % sizeof(uint32_t) != 0) return;
  bytes = ByteRange::sized(bytes.begin, std::min<uint64_t>(bytes.size(), kSampledBytes));
  const Sample taken = take_sample(source, bytes.size(), was_read || lies_in_readable_block(source, bytes.size()));
  const bool is_final = taken.numbers != Numbers::unknown || !was_read;
  if (!is_final && taken.ordinary.none()) return;
  storage.attached.get<InferredType>() = {
      .sample = taken, .bytes = bytes, .call_stack = call_stack, .sampled = is_final};
  ++storage.changes;
}

template <class Call>
void on_buffer_made(Returned<Call>& made) {
  const void* source = made.call.host_ptr;
  if (made.result == nullptr || source == nullptr) return;
  const LockedState state;
  const Memory* buffer = state->find<Memory>(made.result);
  if (buffer == nullptr || buffer->source() != nullptr) return;
  const bool was_copied = (made.call.flags & CL_MEM_COPY_HOST_PTR) != 0;
  sample(*buffer->storage, buffer->bytes(), source, was_copied, buffer->made);
  InferredType* contents = buffer->storage->attached.find<InferredType>();
  if (contents != nullptr && !was_copied) contents->shared_with = source;
}

/// What the host wrote through a mapping can be read until the driver hears of the unmap.
void on_submitting(Submitting& submitting) {
  const Mapping* mapping = submitting.command.unmaps.get();
  if (mapping == nullptr || !mapping->writes()) return;
  const LockedState state;
  const std::shared_ptr<const Memory> memory = mapping->memory.lock();
  if (!memory || !memory->is_buffer() || memory->has_unseen_writers()) return;
  if (!state->order.is_complete(mapping->map_position.tick)) return;
  sample(*memory->storage, mapping->region.hull(), mapping->pointer, false, submitting.command.call_stack);
}

void note_upload(const Command& command, const State& state, const Access& access) {
  if (!access.memory->is_buffer() || !access.region.contiguous()) return;
  // The source may still be waiting for its own data.
  const auto is_pending = [&](const Download& download) { return !state.order.is_complete(download.position.tick); };
  if (!command.blocking && (!command.waits.empty() || std::ranges::any_of(state.downloads, is_pending))) return;
  const HostAccess& source = *command.host_source;
  if (!source.region.contiguous()) return;
  const void* first = static_cast<const std::byte*>(source.pointer) + source.region.offset;
  sample(access.storage(), access.region.hull(), first, command.blocking, command.call_stack);
}

void note_results(const Command& command, const Access& access) {
  const Launch& launch = *command.launch;
  if (!launch.verdict || access.parameter < 0 || access.certainty != Certainty::all) return;
  const uint32_t site = launch.verdict->uses[access.parameter].written.numeric_site;
  if (site == kNoSite) return;
  InferredType& contents = access.storage().attached.get<InferredType>();
  contents = {.sample = {numbers_of(launch.program_info().sites[site].type)},
              .bytes = access.region.hull(),
              .call_stack = command.call_stack,
              .kernel = launch.kernel->name,
              .sampled = contents.sampled};
}

void note_write(const Command& command, const State& state, const Access& access, InferredType* contents) {
  if (contents != nullptr && contents->bytes.overlaps(access.region.hull())) contents->sample = {};
  if (access.memory->has_unseen_writers()) return;
  if (command.launch) {
    note_results(command, access);
  } else if (command.host_source) {
    note_upload(command, state, access);
  }
}

/// Returns what decides whether a launch gets a finding, as opposed to how that is worded.
std::tuple<Sample, ByteRange, bool> evidence_in(const InferredType* contents) {
  if (contents == nullptr || contents->sample == Sample()) return {};
  return {contents->sample, contents->bytes, contents->kernel != nullptr};
}

void on_enqueued(Enqueued& enqueued) {
  const Command& command = enqueued.command;
  if (command.unmaps) return;
  for (const Access& access : command.accesses) {
    if (!access.writes && !(command.maps && command.maps->writes())) continue;
    const Storage& storage = access.storage();
    InferredType* contents = storage.attached.find<InferredType>();
    const auto before = evidence_in(contents);
    note_write(command, enqueued.state, access, contents);
    if (evidence_in(storage.attached.find<InferredType>()) != before) ++storage.changes;
  }
}

/// A pool has handed the memory out again, so its next upload is a first one.
void on_limit_changed(LimitChanged& changed) {
  if (auto* contents = changed.memory.storage->attached.find<InferredType>()) contents->sampled = false;
}

}  // namespace

void install() {
  if (!is_enabled(CheckId::buffer_type_mismatch)) return;
  observe(on_buffer_made<call::CreateBuffer>);
  observe(on_buffer_made<call::CreateBufferWithProperties>);
  observe(on_buffer_made<call::CreateBufferWithPropertiesINTEL>);
  observe(on_submitting);
  observe(on_enqueued);
  observe(on_limit_changed);
}

}  // namespace clvet::inferred_types
