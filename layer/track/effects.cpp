#include "layer/track/effects.hpp"

#include <algorithm>
#include <span>

namespace clvet::track {
namespace {

constexpr bool kReads = false;
constexpr bool kWrites = true;

/// A place is a region of a memory object, in its storage's terms. Its memory is null if the call names none.
struct Place {
  std::shared_ptr<const Memory> memory;
  Region region;
  Certainty certainty = Certainty::all;
};

Place inside(std::shared_ptr<const Memory> memory, const Region& region) {
  if (region.empty() || region.hull().end > memory->size) return {};
  const Region shifted = region.shifted(memory->offset);
  return {std::move(memory), shifted};
}

Place in_buffer(const State& state, cl_mem handle, const Region& region) {
  auto buffer = state.share<Memory>(handle);
  return buffer->is_buffer() ? inside(std::move(buffer), region) : Place{};
}

Place in_image(const State& state, cl_mem handle, const size_t* origin, const size_t* pixels) {
  auto image = state.share<Memory>(handle);
  if (image->kind != MemoryKind::image || origin == nullptr || pixels == nullptr) return {};
  if (image->image.mipmapped) return {image, Region::of(image->bytes()), Certainty::possible};
  for (size_t axis = 0; axis < 3; ++axis) {
    if (saturating_add(origin[axis], pixels[axis]) > image->image.extent[axis]) return {};
  }
  const Region region = image->image.region(origin, pixels);
  return inside(std::move(image), region);
}

Place in_svm(const State& state, const void* pointer, uint64_t size) {
  const std::shared_ptr<const Memory>& allocation = state.find_svm(pointer);
  if (!allocation) return {};
  return inside(allocation, {to_word(pointer) - to_word(allocation->handle), size});
}

void add_access(Command& command, Place place, bool writes) {
  if (place.memory) command.accesses.push_back({std::move(place.memory), place.region, writes, place.certainty});
}

/// The host side of a transfer may be SVM, which the command then uses too.
void add_host(Command& command, const State& state, const void* pointer, const Region& region, bool writes) {
  if (pointer == nullptr || region.empty()) return;
  if (const std::shared_ptr<const Memory>& allocation = state.find_svm(pointer)) {
    Place place = inside(allocation, region.shifted(to_word(pointer) - to_word(allocation->handle)));
    if (!place.memory) command.svm_ranges.push_back({"ptr", pointer, region.hull().end, true});
    if (place.memory)
      command.accesses.push_back({std::move(place.memory), place.region, writes, Certainty::all, -1, true});
    return;
  }
  (writes ? command.host_target : command.host_source) = HostAccess{pointer, region, writes};
}

Region linear_pixels(const State& state, cl_mem image, const size_t* pixels, uint64_t offset) {
  return state.find<Memory>(image)->image.host_region(pixels, 0, 0).shifted(offset);
}

void add_map(Command& command, Place place, cl_map_flags flags) {
  if (!place.memory) return;
  auto mapping = std::make_shared<Mapping>();
  mapping->memory = place.memory;
  mapping->memory_serial = place.memory->serial;
  mapping->memory_label = place.memory->label;
  mapping->memory_bytes = place.memory->bytes();
  mapping->region = place.region;
  mapping->host_region = {0, place.region.hull().size()};
  mapping->flags = flags;
  mapping->mapped = command.call_stack;
  mapping->coherent = place.memory->is_fine_grained();
  if (mapping->coherent) place.certainty = Certainty::possible;
  add_access(command, std::move(place), mapping->writes());
  command.maps = std::move(mapping);
}

void add_unmap(Command& command, const std::shared_ptr<const Memory>& memory, const void* pointer) {
  command.unmaps = memory->find_open_mapping(pointer);
  if (!command.unmaps) return;
  add_access(command, {memory, command.unmaps->region, Certainty::possible}, command.unmaps->writes());
}

void add_pointer_copy(Command& command, const State& state, const void* target, const void* source, uint64_t size) {
  const auto add_side = [&](const char* name, const void* pointer, bool writes) {
    command.svm_ranges.push_back({name, pointer, size, true});
    if (state.find_svm(pointer)) return add_access(command, in_svm(state, pointer, size), writes);
    add_host(command, state, pointer, {0, size}, writes);
  };
  add_side("src_ptr", source, kReads);
  add_side("dst_ptr", target, kWrites);
}

void add_pointer_fill(Command& command, const State& state, const SvmRange& range) {
  command.svm_ranges.push_back(range);
  add_access(command, in_svm(state, range.pointer, range.size), kWrites);
}

/// A migration or a piece of advice changes no byte, but its allocation must outlive it.
void add_placement(Command& command, const State& state, const SvmRange& range) {
  command.svm_ranges.push_back(range);
  Place place = in_svm(state, range.pointer, 1);
  place.certainty = Certainty::possible;
  add_access(command, std::move(place), kReads);
}

}  // namespace

void describe(const call::EnqueueReadBuffer& call, const State& state, Command& command) {
  add_access(command, in_buffer(state, call.buffer, {call.offset, call.size}), kReads);
  add_host(command, state, call.ptr, {0, call.size}, kWrites);
}

void describe(const call::EnqueueWriteBuffer& call, const State& state, Command& command) {
  add_host(command, state, call.ptr, {0, call.size}, kReads);
  add_access(command, in_buffer(state, call.buffer, {call.offset, call.size}), kWrites);
}

void describe(const call::EnqueueCopyBuffer& call, const State& state, Command& command) {
  add_access(command, in_buffer(state, call.src_buffer, {call.src_offset, call.size}), kReads);
  add_access(command, in_buffer(state, call.dst_buffer, {call.dst_offset, call.size}), kWrites);
}

void describe(const call::EnqueueFillBuffer& call, const State& state, Command& command) {
  add_access(command, in_buffer(state, call.buffer, {call.offset, call.size}), kWrites);
}

void describe(const call::EnqueueReadBufferRect& call, const State& state, Command& command) {
  const Region box = Region::rect(call.buffer_origin, call.region, call.buffer_row_pitch, call.buffer_slice_pitch);
  const Region host = Region::rect(call.host_origin, call.region, call.host_row_pitch, call.host_slice_pitch);
  add_access(command, in_buffer(state, call.buffer, box), kReads);
  add_host(command, state, call.ptr, host, kWrites);
}

void describe(const call::EnqueueWriteBufferRect& call, const State& state, Command& command) {
  const Region box = Region::rect(call.buffer_origin, call.region, call.buffer_row_pitch, call.buffer_slice_pitch);
  const Region host = Region::rect(call.host_origin, call.region, call.host_row_pitch, call.host_slice_pitch);
  add_host(command, state, call.ptr, host, kReads);
  add_access(command, in_buffer(state, call.buffer, box), kWrites);
}

void describe(const call::EnqueueCopyBufferRect& call, const State& state, Command& command) {
  const Region source = Region::rect(call.src_origin, call.region, call.src_row_pitch, call.src_slice_pitch);
  const Region target = Region::rect(call.dst_origin, call.region, call.dst_row_pitch, call.dst_slice_pitch);
  add_access(command, in_buffer(state, call.src_buffer, source), kReads);
  add_access(command, in_buffer(state, call.dst_buffer, target), kWrites);
}

void describe(const call::EnqueueReadImage& call, const State& state, Command& command) {
  const ImageShape& shape = state.find<Memory>(call.image)->image;
  add_access(command, in_image(state, call.image, call.origin, call.region), kReads);
  add_host(command, state, call.ptr, shape.host_region(call.region, call.row_pitch, call.slice_pitch), kWrites);
}

void describe(const call::EnqueueWriteImage& call, const State& state, Command& command) {
  const ImageShape& shape = state.find<Memory>(call.image)->image;
  add_host(command, state, call.ptr, shape.host_region(call.region, call.input_row_pitch, call.input_slice_pitch),
           kReads);
  add_access(command, in_image(state, call.image, call.origin, call.region), kWrites);
}

void describe(const call::EnqueueCopyImage& call, const State& state, Command& command) {
  add_access(command, in_image(state, call.src_image, call.src_origin, call.region), kReads);
  add_access(command, in_image(state, call.dst_image, call.dst_origin, call.region), kWrites);
}

void describe(const call::EnqueueFillImage& call, const State& state, Command& command) {
  add_access(command, in_image(state, call.image, call.origin, call.region), kWrites);
}

void describe(const call::EnqueueCopyImageToBuffer& call, const State& state, Command& command) {
  const Region target = linear_pixels(state, call.src_image, call.region, call.dst_offset);
  add_access(command, in_image(state, call.src_image, call.src_origin, call.region), kReads);
  add_access(command, in_buffer(state, call.dst_buffer, target), kWrites);
}

void describe(const call::EnqueueCopyBufferToImage& call, const State& state, Command& command) {
  const Region source = linear_pixels(state, call.dst_image, call.region, call.src_offset);
  add_access(command, in_buffer(state, call.src_buffer, source), kReads);
  add_access(command, in_image(state, call.dst_image, call.dst_origin, call.region), kWrites);
}

void describe(const call::EnqueueMapBuffer& call, const State& state, Command& command) {
  add_map(command, in_buffer(state, call.buffer, {call.offset, call.size}), call.map_flags);
}

void describe(const call::EnqueueMapImage& call, const State& state, Command& command) {
  add_map(command, in_image(state, call.image, call.origin, call.region), call.map_flags);
}

void describe(const call::EnqueueUnmapMemObject& call, const State& state, Command& command) {
  add_unmap(command, state.share<Memory>(call.memobj), call.mapped_ptr);
}

void describe(const call::EnqueueNativeKernel& call, const State& state, Command& command) {
  for (cl_uint index = 0; call.mem_list != nullptr && index < call.num_mem_objects; ++index) {
    const auto memory = state.share<Memory>(call.mem_list[index]);
    add_access(command, {memory, Region::of(memory->bytes()), Certainty::possible}, kWrites);
  }
}

void describe(const call::EnqueueSVMMemcpy& call, const State& state, Command& command) {
  add_pointer_copy(command, state, call.dst_ptr, call.src_ptr, call.size);
}

void describe(const call::EnqueueMemcpyINTEL& call, const State& state, Command& command) {
  add_pointer_copy(command, state, call.dst_ptr, call.src_ptr, call.size);
}

void describe(const call::EnqueueSVMMemFill& call, const State& state, Command& command) {
  add_pointer_fill(command, state, {"svm_ptr", call.svm_ptr, call.size});
}

void describe(const call::EnqueueMemFillINTEL& call, const State& state, Command& command) {
  add_pointer_fill(command, state, {"dst_ptr", call.dst_ptr, call.size});
}

void describe(const call::EnqueueMemsetINTEL& call, const State& state, Command& command) {
  add_pointer_fill(command, state, {"dst_ptr", call.dst_ptr, call.size});
}

void describe(const call::EnqueueMigrateMemINTEL& call, const State& state, Command& command) {
  add_placement(command, state, {"ptr", call.ptr, call.size});
}

void describe(const call::EnqueueMemAdviseINTEL& call, const State& state, Command& command) {
  add_placement(command, state, {"ptr", call.ptr, call.size});
}

void describe(const call::EnqueueSVMMap& call, const State& state, Command& command) {
  command.svm_ranges.push_back({"svm_ptr", call.svm_ptr, call.size});
  add_map(command, in_svm(state, call.svm_ptr, call.size), call.flags);
}

void describe(const call::EnqueueSVMUnmap& call, const State& state, Command& command) {
  command.svm_ranges.push_back({"svm_ptr", call.svm_ptr});
  if (const auto& allocation = state.find_svm(call.svm_ptr)) add_unmap(command, allocation, call.svm_ptr);
}

void describe(const call::EnqueueSVMFree& call, const State& state, Command& command) {
  // A callback frees what it likes, by a call of its own.
  if (call.svm_pointers == nullptr || call.pfn_free_func != nullptr) return;
  for (const void* pointer : std::span(call.svm_pointers, call.num_svm_pointers)) {
    const auto& allocation = state.find_svm(pointer);
    if (!allocation || allocation->handle != pointer) continue;
    command.frees.push_back(allocation);
    // This use tells whether a user event still holds the free back.
    add_access(command, {allocation, Region::of(allocation->bytes()), Certainty::possible}, kReads);
  }
}

void describe(const call::EnqueueSVMMigrateMem& call, const State& state, Command& command) {
  for (cl_uint index = 0; call.svm_pointers != nullptr && index < call.num_svm_pointers; ++index) {
    const uint64_t size = call.sizes != nullptr ? call.sizes[index] : 0;
    add_placement(command, state, {"svm_pointers", call.svm_pointers[index], size});
  }
}

void describe(const call::EnqueueWaitForEvents& call, const State& state, Command& command) {
  command.fence = Fence::barrier;
  for (cl_uint index = 0; call.event_list != nullptr && index < call.num_events; ++index) {
    command.waits.push_back(state.find<Event>(call.event_list[index])->position);
  }
}

}  // namespace clvet::track
