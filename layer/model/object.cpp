#include "layer/model/object.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clvet {

std::string Label::text() const {
  return name.empty() ? fmt::format("{} #{}", noun, number) : fmt::format("{} #{} '{}'", noun, number, name);
}

bool Device::is_part_of(const Device& other) const {
  for (const Object* device = this; device != nullptr; device = device->parent.get()) {
    if (device == &other) return true;
  }
  return false;
}

bool Context::has_device(const Device& device) const {
  return std::ranges::any_of(devices, [&](const auto& own) { return device.is_part_of(*own); });
}

bool Context::has_system_svm() const {
  return std::ranges::any_of(devices, [](const auto& device) {
    return (device->limits.svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0 || device->limits.system_usm;
  });
}

}  // namespace clvet
