#include "layer/track/memory.hpp"

#include <algorithm>

#include "common/api/names.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/model/core_calls.hpp"
#include "layer/model/events.hpp"
#include "layer/model/memory_flags.hpp"
#include "layer/runtime/driver_query.hpp"
#include "layer/runtime/property_list.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/unmodelled.hpp"

namespace clvet::track {
namespace {

std::shared_ptr<Memory> new_memory(MemoryKind kind, cl_mem_flags flags, uint64_t size, void* host_pointer) {
  auto memory = std::make_shared<Memory>();
  memory->kind = kind;
  memory->flags = flags;
  memory->size = size;
  if ((flags & CL_MEM_USE_HOST_PTR) != 0 && is_plain_host_pointer(flags)) memory->host_pointer = host_pointer;
  // A vendor's flag may bring the contents from anywhere.
  memory->shared_outside = kind != MemoryKind::svm && (flags & ~kCoreMemoryFlags) != 0;
  return memory;
}

void give_own_storage(Memory& memory) {
  const auto storage = std::make_shared<Storage>();
  memory.storage = storage;
  storage->size = memory.size;
  const bool has_contents = (memory.flags & CL_MEM_COPY_HOST_PTR) != 0;
  if (memory.tracks_unwritten() && !has_contents) storage->unwritten = UnwrittenBytes(memory.size);
}

void share_storage(Memory& memory, std::shared_ptr<const Memory> source, uint64_t offset) {
  memory.storage = source->storage;
  memory.offset = source->offset + offset;
  memory.shared_outside = source->shared_outside;
  memory.context = source->context;
  if (source->host_pointer != nullptr) memory.host_pointer = static_cast<char*>(source->host_pointer) + offset;
  if (source->kind != MemoryKind::svm) {
    if ((memory.flags & kKernelAccessFlags) == 0) memory.flags |= source->flags & kKernelAccessFlags;
    if ((memory.flags & kHostAccessFlags) == 0) memory.flags |= source->flags & kHostAccessFlags;
    memory.flags |= source->flags & kHostPointerFlags;
  }
  memory.parent = std::move(source);
}

/// Describes where a new memory object's bytes come from.
struct Origin {
  cl_context context = nullptr;
  cl_mem source = nullptr;
  uint64_t offset = 0;
};

void add_memory(const std::shared_ptr<Memory>& memory, cl_mem handle, Origin origin) {
  memory->handle = handle;
  memory->made = this_thread.frame->call_stack();
  const WritableState state;
  const std::shared_ptr<const Memory>& svm = state->find_svm(memory->host_pointer);
  if (auto source = state->share<Memory>(origin.source)) {
    share_storage(*memory, std::move(source), origin.offset);
  } else if (svm && svm->context->handle == origin.context) {
    share_storage(*memory, svm, static_cast<char*>(memory->host_pointer) - static_cast<char*>(svm->handle));
  } else {
    memory->context = state->share<Context>(origin.context);
    give_own_storage(*memory);
  }
  // A buffer on SVM may have the allocation's own address, which must keep leading to the allocation.
  if (state->find_svm(reinterpret_cast<const void*>(memory->device_address))) memory->device_address = 0;
  if (memory->context) add_to(*state, memory, noun_of_memory(*memory));
}

ImageShape shape_of(cl_mem handle, const cl_image_format& format, const cl_image_desc& description) {
  ImageShape shape;
  shape.type = description.image_type;
  shape.format = format;
  shape.mipmapped = description.num_mip_levels > 1;
  shape.element_size = query<size_t>(driver().clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE).value_or(1);
  shape.extent[0] = description.image_width;
  switch (shape.type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      shape.extent[1] = description.image_array_size;
      break;
    case CL_MEM_OBJECT_IMAGE2D:
      shape.extent[1] = description.image_height;
      break;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      shape.extent = {description.image_width, description.image_height, description.image_array_size};
      break;
    case CL_MEM_OBJECT_IMAGE3D:
      shape.extent = {description.image_width, description.image_height, description.image_depth};
      break;
    default:
      break;
  }
  shape.row_pitch = std::max<uint64_t>(description.image_row_pitch, shape.extent[0] * shape.element_size);
  if (shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    shape.row_pitch = std::max<uint64_t>(shape.row_pitch, description.image_slice_pitch);
  }
  shape.slice_pitch = shape.row_pitch * shape.extent[1];
  if (shape.extent[2] > 1) shape.slice_pitch = std::max<uint64_t>(shape.slice_pitch, description.image_slice_pitch);
  return shape;
}

void set_shape(Memory& image, const ImageShape& shape) {
  image.image = shape;
  image.size = shape.slice_pitch * shape.extent[2];
}

/// Returns the address that the buffer has on all of its devices, or 0 if it has none.
uint64_t read_device_address(cl_mem buffer) {
  const auto addresses = query_list<cl_ulong>(driver().clGetMemObjectInfo, buffer, CL_MEM_DEVICE_ADDRESS_EXT);
  if (!addresses.empty() && std::ranges::count(addresses, addresses[0]) == std::ssize(addresses)) return addresses[0];
  allow_for_unknown_pointers("device addresses that differ between devices");
  return 0;
}

void add_allocation(cl_context context, cl_mem_flags flags, uint64_t size, UsmKind usm, void* pointer) {
  if (pointer == nullptr) return;
  auto allocation = new_memory(MemoryKind::svm, flags, size, nullptr);
  allocation->usm = usm;
  allocation->host_pointer = pointer;
  allocation->context = LockedState()->share<Context>(context);
  give_own_storage(*allocation);
  if (allocation->context) add_created(allocation, noun_of_memory(*allocation), pointer);
}

void free_allocation(const void* pointer, const LockedState& lock, Aftermath& aftermath) {
  State& state = WritableState::of(lock);
  const std::shared_ptr<const Memory> allocation = state.find_svm(pointer);
  if (!allocation || allocation->handle != pointer) return;
  run_checks(LastRelease{*allocation}, state, aftermath.found);
  state.free_svm(*allocation, this_thread.frame->call_stack());
}

ImageShape read_shape(cl_mem handle, cl_mem_object_type type) {
  const auto size = [&](cl_image_info name) {
    return query<size_t>(driver().clGetImageInfo, handle, name).value_or(0);
  };
  cl_image_desc description{type, size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH),
                            size(CL_IMAGE_ARRAY_SIZE)};
  const auto format = query<cl_image_format>(driver().clGetImageInfo, handle, CL_IMAGE_FORMAT);
  return shape_of(handle, format.value_or(cl_image_format{}), description);
}

bool has_core_format(const Memory& image) {
  return !constant_name("cl_channel_order", image.image.format.image_channel_order).empty();
}

void add_image(const call::CreateImageWithProperties& call, cl_mem handle) {
  if (call.image_format == nullptr || call.image_desc == nullptr) return discover_created(handle, ObjectType::memory);
  auto image = new_memory(MemoryKind::image, call.flags, 0, call.host_ptr);
  image->shared_outside |= may_import_memory(call.properties);
  cl_image_desc description = *call.image_desc;
  const auto source = LockedState()->share<Memory>(description.buffer);
  const bool is_view = source && source->kind == MemoryKind::image;
  if (is_view && !has_core_format(*source)) {
    // The driver gives a plane of a vendor's planar image its size, and keeps it apart from the other planes.
    image->shared_outside = true;
    image->parent = source;
    set_shape(*image, read_shape(handle, description.image_type));
    return add_memory(image, handle, {call.context});
  }
  if (is_view) description.image_row_pitch = source->image.row_pitch;
  set_shape(*image, shape_of(handle, *call.image_format, description));
  add_memory(image, handle, {call.context, description.buffer});
}

}  // namespace

const char* noun_of_memory(const Memory& memory) {
  if (memory.is_usm()) return "USM allocation";
  constexpr const char* kNouns[] = {"buffer", "sub-buffer", "image", "pipe", "SVM allocation"};
  return kNouns[static_cast<size_t>(memory.kind)];
}

std::shared_ptr<Memory> read_memory(cl_mem handle) {
  const auto get_info = driver().clGetMemObjectInfo;
  const auto type = query<cl_mem_object_type>(get_info, handle, CL_MEM_TYPE);
  if (!type) return nullptr;
  auto memory = new_memory(MemoryKind::buffer, query<cl_mem_flags>(get_info, handle, CL_MEM_FLAGS).value_or(0),
                           query<size_t>(get_info, handle, CL_MEM_SIZE).value_or(0), nullptr);
  memory->flags &= ~cl_mem_flags{CL_MEM_USE_HOST_PTR};
  memory->shared_outside = true;
  memory->context = known_or_discovered<Context>(query<void*>(get_info, handle, CL_MEM_CONTEXT).value_or(nullptr));
  if (*type == CL_MEM_OBJECT_PIPE) {
    memory->kind = MemoryKind::pipe;
  } else if (*type != CL_MEM_OBJECT_BUFFER) {
    memory->kind = MemoryKind::image;
    set_shape(*memory, read_shape(handle, *type));
  }
  give_own_storage(*memory);
  return memory->context ? memory : nullptr;
}

void record(const call::CreateBuffer& call, cl_mem buffer) {
  add_memory(new_memory(MemoryKind::buffer, call.flags, call.size, call.host_ptr), buffer, {call.context});
}

void record(const call::CreateBufferWithProperties& call, cl_mem buffer) {
  if (call.size == 0) return discover_created(buffer, ObjectType::memory);
  auto memory = new_memory(MemoryKind::buffer, call.flags, call.size, call.host_ptr);
  memory->shared_outside |= may_import_memory(call.properties);
  if (PropertyList(call.properties).find(CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT).value_or(CL_FALSE) != CL_FALSE) {
    memory->device_address = read_device_address(buffer);
    // Any kernel may be given the address in a way that clvet does not see.
    memory->shared_outside |= memory->device_address == 0;
  }
  add_memory(memory, buffer, {call.context});
}

void record(const call::CreateBufferWithPropertiesINTEL& call, cl_mem buffer) { record(as_core_call(call), buffer); }

void record(const call::CreateSubBuffer& call, cl_mem buffer) {
  const auto& region = *static_cast<const cl_buffer_region*>(call.buffer_create_info);
  add_memory(new_memory(MemoryKind::sub_buffer, call.flags, region.size, nullptr), buffer,
             {nullptr, call.buffer, region.origin});
}

void record(const call::CreateImage& call, cl_mem image) {
  add_image({call.context, nullptr, call.flags, call.image_format, call.image_desc, call.host_ptr}, image);
}

void record(const call::CreateImageWithProperties& call, cl_mem image) { add_image(call, image); }

void record(const call::CreateImage2D& call, cl_mem image) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, call.image_width, call.image_height, 1, 1, call.image_row_pitch};
  add_image({call.context, nullptr, call.flags, call.image_format, &shape, call.host_ptr}, image);
}

void record(const call::CreateImage3D& call, cl_mem image) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, call.image_width,      call.image_height, call.image_depth, 1,
                            call.image_row_pitch,  call.image_slice_pitch};
  add_image({call.context, nullptr, call.flags, call.image_format, &shape, call.host_ptr}, image);
}

void record(const call::CreatePipe& call, cl_mem pipe) {
  const uint64_t size = uint64_t{call.pipe_packet_size} * call.pipe_max_packets;
  add_memory(new_memory(MemoryKind::pipe, call.flags, size, nullptr), pipe, {call.context});
}

void record(const call::SVMAlloc& call, void* pointer) {
  add_allocation(call.context, call.flags, call.size, UsmKind::none, pointer);
}

void record(const call::HostMemAllocINTEL& call, void* pointer) {
  add_allocation(call.context, CL_MEM_READ_WRITE, call.size, UsmKind::host, pointer);
}

void record(const call::DeviceMemAllocINTEL& call, void* pointer) {
  add_allocation(call.context, CL_MEM_READ_WRITE, call.size, UsmKind::device, pointer);
}

void record(const call::SharedMemAllocINTEL& call, void* pointer) {
  add_allocation(call.context, CL_MEM_READ_WRITE, call.size, UsmKind::shared, pointer);
}

void begin(const call::SVMFree& call, const LockedState& lock, Aftermath& aftermath) {
  free_allocation(call.svm_pointer, lock, aftermath);
}

void begin(const call::MemFreeINTEL& call, const LockedState& lock, Aftermath& aftermath) {
  free_allocation(call.ptr, lock, aftermath);
}

void begin(const call::MemBlockingFreeINTEL& call, const LockedState& lock, Aftermath& aftermath) {
  free_allocation(call.ptr, lock, aftermath);
}

void add_awaited(const call::MemBlockingFreeINTEL& call, const LockedState& state,
                 std::pmr::vector<Position>& positions) {
  const std::shared_ptr<const Memory>& allocation = state->find_svm(call.ptr);
  if (!allocation || allocation->handle != call.ptr) return;
  const Storage& storage = *allocation->storage;
  if (storage.dropped) positions.push_back(storage.dropped->position);
  for (const Use& use : storage.uses) {
    if (!state->order.is_complete(use.position.tick)) positions.push_back(use.position);
  }
}

}  // namespace clvet::track
