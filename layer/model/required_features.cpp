#include "layer/model/required_features.hpp"

#include <algorithm>

namespace clvet {
namespace {

bool lacks_feature_of(CallId call, const DeviceLimits& limits) {
  const std::string_view name = name_of(call);
  if (name.starts_with("clEnqueueSVM")) return limits.svm == 0;
  if (name.starts_with("clEnqueue") && name.find("Image") != std::string_view::npos) return !limits.images;
  switch (call) {
    case CallId::SetDefaultDeviceCommandQueue:
      return !limits.queue.replaceable_default;
    case CallId::EnqueueNativeKernel:
      return !limits.native_kernels;
    case CallId::GetKernelSubGroupInfo:
      return !limits.sub_groups;
    case CallId::LinkProgram:
      return !limits.linker;
    default:
      return false;
  }
}

std::span<const std::shared_ptr<const Device>> devices_behind(const Object& object) {
  if (object.type == ObjectType::queue) return {&static_cast<const Queue&>(object).device, 1};
  if (object.type == ObjectType::context) return static_cast<const Context&>(object).devices;
  if (object.context) return object.context->devices;
  return {};
}

}  // namespace

std::optional<cl_int> missing_feature_code(CallId call, std::span<const HandleUse> handles) {
  if (handles.empty() || !handles.front().sound()) return std::nullopt;
  const auto devices = devices_behind(*handles.front().object);
  const auto lacks_it = [&](const auto& device) { return device && lacks_feature_of(call, device->limits); };
  if (devices.empty() || !std::ranges::all_of(devices, lacks_it)) return std::nullopt;
  return call == CallId::LinkProgram ? CL_LINKER_NOT_AVAILABLE : CL_INVALID_OPERATION;
}

}  // namespace clvet
