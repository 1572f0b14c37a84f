#include "layer/host/guard/svm.hpp"

#include <cstring>
#include <map>
#include <utility>

#include "common/base/forever.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/host/guard/range_table.hpp"
#include "layer/host/guard/transfers.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/quirks.hpp"

namespace clvet::guard {
namespace {

/// This maps the application's pointers to the driver's. The state's lock guards it.
std::map<const void*, void*>& padded_allocations() {
  static Forever<std::map<const void*, void*>> allocations;
  return *allocations;
}

/// The bytes get whole pages, and one more page catches an overrun.
uint64_t padded_size(uint64_t size) { return host::pages_around({0, size}).end + host::page_size(); }

/// Drivers turn down an alignment as large as a page, so there is one more to align within.
void pad_allocation(Forwarding<call::SVMAlloc>& event) {
  call::SVMAlloc& call = event.call;
  const bool is_coarse = (call.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0;
  if (is_coarse && call.size != 0 && call.size < SIZE_MAX / 2 && call.alignment <= host::page_size()) {
    call.size = padded_size(call.size) + host::page_size();
  }
}

void align_allocation(Forwarded<call::SVMAlloc>& event) {
  const uint64_t asked = this_thread.frame->words[2];
  if (std::exchange(event.call.size, asked) == asked) return;
  if (event.result == nullptr) {
    event.result = event.call.forward(driver());  // The padding may have been too much.
    return;
  }
  void* driver_pointer = event.result;
  event.result = reinterpret_cast<void*>(host::pages_around({0, to_word(driver_pointer)}).end);
  const LockedState lock;
  padded_allocations()[event.result] = driver_pointer;
}

WatchedRange::Target target_in_svm(Reason reason, const Memory& allocation, ByteRange bytes, ByteRange own_pages) {
  return {.restriction = {reason,
                          addresses_of_storage(allocation),
                          allocation.label,
                          allocation.made,
                          {},
                          {},
                          allocation.storage->last_unmap},
          .addresses = Region::of(bytes),
          .own_pages = own_pages,
          .owner = allocation.storage.get(),
          .is_svm = true};
}

void watch_new_allocation(Returned<call::SVMAlloc>& event) {
  const LockedState state;
  if (const auto& allocation = state->find_svm(event.result)) watch_unmapped_svm(*allocation, *state);
  refresh_ranges(state->order);
}

/// Gives the pointer that the driver knows. The state may have forgotten the allocation already.
void* stop_watching(void* pointer, const State& state) {
  const Memory* allocation = state.find_svm(pointer) ? state.find_svm(pointer).get() : state.find_freed_svm(pointer);
  if (allocation == nullptr || allocation->handle != pointer) return pointer;
  const ByteRange bytes = addresses_of_storage(*allocation);
  unwatch_if([&](const WatchedRange& watched) {
    return watched.target.owner == allocation->storage.get() || watched.target.addresses.hull().overlaps(bytes);
  });
  const auto padded = padded_allocations().find(pointer);
  return padded != padded_allocations().end() ? padded->second : pointer;
}

void before_free(Forwarding<call::SVMFree>& event) {
  const LockedState state;
  void* given = event.call.svm_pointer;
  event.call.svm_pointer = stop_watching(given, *state);
  padded_allocations().erase(given);
}

template <class Call>
void before_usm_free(Forwarding<Call>& event) {
  stop_watching(event.call.ptr, *LockedState());
}

/// This is attached to the queue, because the list must outlive the observer that builds it.
struct FreedPointers {
  std::map<uint32_t, std::vector<void*>> by_thread;
};

void before_enqueued_free(Forwarding<call::EnqueueSVMFree>& event) {
  call::EnqueueSVMFree& call = event.call;
  if (call.svm_pointers == nullptr) return;
  const LockedState state;
  std::vector<void*>& pointers = event.command->queue->attached.get<FreedPointers>().by_thread[thread_number()];
  pointers.assign(call.svm_pointers, call.svm_pointers + call.num_svm_pointers);
  for (void*& pointer : pointers) pointer = stop_watching(pointer, *state);
  // A callback gets the application's own pointers, and frees them by a call of its own.
  if (call.pfn_free_func == nullptr && !pointers.empty()) call.svm_pointers = pointers.data();
}

/// A driver may recognise SVM only by the pointer that it returned itself, which is not the application's.
void hide_padding(Returned<call::GetMemObjectInfo>& event) {
  const call::GetMemObjectInfo& call = event.call;
  if (event.result != CL_SUCCESS || call.param_name != CL_MEM_USES_SVM_POINTER || call.param_value == nullptr) return;
  const LockedState state;
  const Memory* buffer = state->find<Memory>(call.memobj);
  if (buffer != nullptr && buffer->kind == MemoryKind::sub_buffer) buffer = buffer->source();
  if (buffer == nullptr || !buffer->is_buffer() || !padded_allocations().contains(buffer->host_pointer)) return;
  constexpr cl_bool kYes = CL_TRUE;
  std::memcpy(call.param_value, &kYes, sizeof kYes);
}

void on_context_destroyed(ObjectDestroyed& event) {
  if (event.object.type != ObjectType::context || !quirks::kFreesSvmWithContext) return;
  const LockedState state;
  for (const auto& [address, allocation] : state->svm_allocations()) {
    if (allocation->context.get() == &event.object) stop_watching(allocation->handle, *state);
  }
}

void forget_padding(Enqueued& event) {
  for (const auto& allocation : event.command.frees) padded_allocations().erase(allocation->handle);
}

}  // namespace

void watch_unmapped_svm(const Memory& memory, const State& state) {
  const Memory* allocation = state.find_svm(memory.host_pointer).get();
  if (allocation == nullptr || allocation->storage != memory.storage || !allocation->is_coarse_grained()) return;
  unwatch_owned_by(allocation->storage.get());
  if (state.unmodelled.writes) return;

  const ByteRange all = addresses_of_storage(*allocation);
  RangeSet unmapped;
  unmapped.add(all);
  for (const auto& mapping : allocation->storage->mappings) {
    if (mapping->open) unmapped.remove(mapping->region.hull().shifted(all.begin));
  }
  if (padded_allocations().contains(allocation->handle) && unmapped.first_within(all) != all) {
    const ByteRange padding{all.end, all.begin + padded_size(all.size())};
    watch_range(target_in_svm(Reason::outside_mapping, *allocation, padding, padding));
  }
  ByteRange rest = all;
  while (const auto part = unmapped.first_within(rest)) {
    rest.begin = part->end;
    watch_range(target_in_svm(Reason::svm_unmapped, *allocation, *part, own_pages_in_svm(*part, state)));
  }
}

ByteRange own_pages_in_svm(ByteRange bytes, const State& state) {
  const Memory* allocation = state.find_svm(reinterpret_cast<const void*>(bytes.begin)).get();
  if (allocation == nullptr || !padded_allocations().contains(allocation->handle)) return {};
  if (bytes.end == addresses_of_storage(*allocation).end) bytes.end = host::pages_around(bytes).end;
  return bytes;
}

void observe_svm() {
  observe(pad_allocation);
  observe(align_allocation);
  observe(watch_new_allocation);
  observe(before_free);
  observe(before_usm_free<call::MemFreeINTEL>);
  observe(before_usm_free<call::MemBlockingFreeINTEL>);
  observe(before_enqueued_free);
  observe(forget_padding);
  observe(hide_padding);
  observe(on_context_destroyed);
}

}  // namespace clvet::guard
