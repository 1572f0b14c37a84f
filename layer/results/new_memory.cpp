#include "layer/results/new_memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "layer/model/events.hpp"
#include "layer/model/memory_flags.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/safe_memory.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::results {
namespace {

/// As a half, a float and a double this is a modest number, which neither vanishes in a sum nor swallows it.
constexpr char kSecondPattern = 0x40;
constexpr uint64_t kLargestFilled = uint64_t{2} << 30;
constexpr uint64_t kLargestPixel = 16;

/// This is attached to a storage whose object the driver made with CL_MEM_COPY_HOST_PTR, unasked.
struct FilledByClvet {};

/// The driver copies from this during the thread's current call.
constinit thread_local void* filling __attribute__((tls_model("initial-exec"))) = nullptr;
constinit thread_local bool has_filled __attribute__((tls_model("initial-exec"))) = false;

char fill_pattern() { return settings().choices == Choices::second ? kSecondPattern : 0; }

uint64_t image_bytes(uint64_t width, uint64_t height, uint64_t depth) {
  return saturating_multiply(saturating_multiply(kLargestPixel, width), saturating_multiply(height, depth));
}

uint64_t image_bytes(const cl_image_desc* pointer) {
  const std::optional<cl_image_desc> shape = try_read<cl_image_desc>(pointer);
  if (!shape || shape->buffer != nullptr || shape->num_mip_levels != 0) return 0;
  if (shape->image_row_pitch != 0 || shape->image_slice_pitch != 0) return 0;
  switch (shape->image_type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return image_bytes(shape->image_width, 1, 1);
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return image_bytes(shape->image_width, 1, shape->image_array_size);
    case CL_MEM_OBJECT_IMAGE2D:
      return image_bytes(shape->image_width, shape->image_height, 1);
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return image_bytes(shape->image_width, shape->image_height, shape->image_array_size);
    case CL_MEM_OBJECT_IMAGE3D:
      return image_bytes(shape->image_width, shape->image_height, shape->image_depth);
    default:
      return 0;
  }
}

/// Returns at least how many bytes the driver would copy, or 0 if the call is to be left alone.
template <class Call>
uint64_t bytes_to_fill(const Call& call) {
  if constexpr (requires { call.properties; }) {
    if (is_extended(call.flags, call.properties)) return 0;
  }
  if constexpr (requires { call.size; }) return call.size;
  if constexpr (requires { call.image_desc; }) return image_bytes(call.image_desc);
  if constexpr (requires { call.image_depth; }) {
    const bool has_pitch = call.image_row_pitch != 0 || call.image_slice_pitch != 0;
    return has_pitch ? 0 : image_bytes(call.image_width, call.image_height, call.image_depth);
  } else if constexpr (requires { call.image_height; }) {
    return call.image_row_pitch != 0 ? 0 : image_bytes(call.image_width, call.image_height, 1);
  }
}

// A fill command would need a queue and a wait. A copy at the making needs neither, and cannot race with anything.
template <class Call>
void supply_contents(Forwarding<Call>& event) {
  constexpr cl_mem_flags kHarmless = kKernelAccessFlags | kHostAccessFlags | CL_MEM_ALLOC_HOST_PTR;
  Call& call = event.call;
  const uint64_t size = call.host_ptr == nullptr && (call.flags & ~kHarmless) == 0 ? bytes_to_fill(call) : 0;
  if (size == 0 || size > kLargestFilled || filling != nullptr) return;
  filling = std::calloc(size, 1);
  if (filling == nullptr) return;
  if (fill_pattern() != 0) std::memset(filling, fill_pattern(), size);
  call.flags |= CL_MEM_COPY_HOST_PTR;
  call.host_ptr = filling;
}

template <class Call>
void restore_call(Forwarded<Call>& event) {
  Call& call = event.call;
  if (filling == nullptr || call.host_ptr != filling) return;
  std::free(std::exchange(filling, nullptr));
  call.flags &= ~cl_mem_flags{CL_MEM_COPY_HOST_PTR};
  call.host_ptr = nullptr;
  has_filled = event.result != nullptr;
  if (!has_filled) event.result = call.forward(driver());
}

void mark_as_filled(ObjectCreated& created) {
  if (created.object.type != ObjectType::memory || !std::exchange(has_filled, false)) return;
  static_cast<const Memory&>(created.object).storage->attached.get<FilledByClvet>();
}

void hide_added_flag(Returned<call::GetMemObjectInfo>& event) {
  const call::GetMemObjectInfo& call = event.call;
  if (event.result != CL_SUCCESS || call.param_name != CL_MEM_FLAGS || call.param_value == nullptr) return;
  const LockedState state;
  const Memory* memory = state->find<Memory>(call.memobj);
  if (memory == nullptr || memory->storage->attached.find<FilledByClvet>() == nullptr) return;
  cl_mem_flags flags = 0;
  std::memcpy(&flags, call.param_value, sizeof flags);
  flags &= ~cl_mem_flags{CL_MEM_COPY_HOST_PTR};
  std::memcpy(call.param_value, &flags, sizeof flags);
}

/// The host may write coarse-grained SVM without a mapping only where it is the device's memory too.
template <class Call>
void fill_new_svm(Returned<Call>& event) {
  const std::shared_ptr<const Memory> allocation = LockedState()->find_svm(event.result);
  if (!allocation || allocation->size > kLargestFilled) return;
  const auto is_cpu = [](const auto& device) { return (device->limits.type & CL_DEVICE_TYPE_CPU) != 0; };
  if (allocation->is_fine_grained() || std::ranges::all_of(allocation->context->devices, is_cpu)) {
    std::memset(event.result, fill_pattern(), allocation->size);
  }
}

template <class... Calls>
void observe_creations() {
  (observe(supply_contents<Calls>), ...);
  (observe(restore_call<Calls>), ...);
}

}  // namespace

void observe_new_svm() {
  observe(fill_new_svm<call::SVMAlloc>);
  observe(fill_new_svm<call::HostMemAllocINTEL>);
  observe(fill_new_svm<call::DeviceMemAllocINTEL>);
  observe(fill_new_svm<call::SharedMemAllocINTEL>);
}

void observe_new_memory_objects() {
  observe_creations<call::CreateBuffer, call::CreateBufferWithProperties, call::CreateImage,
                    call::CreateImageWithProperties, call::CreateImage2D, call::CreateImage3D>();
  observe(mark_as_filled);
  observe(hide_added_flag);
}

void clear_unwritten_lanes(std::span<char> values, const stored::ElementType& type) {
  if (settings().choices == Choices::by_driver) return;
  for (size_t element = 0; element + type.size <= values.size(); element += type.size) {
    for (const stored::Field& field : type.members) {
      for (uint64_t index = 0; index < field.lanes; ++index) {
        char* lane = &values[element + field.offset + index * field.lane_size];
        const bool holds_pattern = *lane == kSecondPattern && std::memcmp(lane, lane + 1, field.lane_size - 1) == 0;
        if (holds_pattern) std::memset(lane, 0, field.lane_size);
      }
    }
  }
}

}  // namespace clvet::results
