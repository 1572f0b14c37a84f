// Says why a target device would refuse a source, a kernel or a launch. The layer and `clvet check` share these rules.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/base/device_profile.hpp"
#include "common/kernel/helper_protocol.hpp"

namespace clvet::portability {

/// Each is something that a program can ask its device about.
enum class Topic : uint8_t {
  group_size,
  uneven_groups,
  local_memory,
  constant_memory,
  constant_arguments,
  parameter_size,
  allocation,
  doubles,
  halves,
  extension,
  language,
  version,
  svm,
  images,
  image_arguments,
  image_size,
  image_format,
};

struct Breach {
  Topic topic = Topic::extension;
  std::string message;
  std::string advice;
  SourceSpan span;
};

/// Returns text such as "the target 'minimum'".
std::string describe(const DeviceProfile& target);

std::optional<Breach> group_size_breach(const std::string& kernel, const std::array<uint64_t, 3>& size,
                                        const DeviceProfile& target);
std::optional<Breach> local_memory_breach(const std::string& kernel, uint64_t bytes, const DeviceProfile& target);

/// Returns what follows from the kernel's parameters alone.
std::vector<Breach> signature_breaches(const KernelInfo& kernel, const DeviceProfile& target);

/// Describes a device that has all that Clang knows.
DeviceFacts facts_of_any_device();

/// Has the helper read one unit for such a device, with no driver.
using ReadUnit = std::function<HelperResponse(const DeviceFacts&)>;

struct SourceVerdict {
  std::vector<Breach> breaches;
  std::string failure;  // It says why the source could not be judged.
};

/// Reads the unit as the target's compiler would, so that what an #ifdef keeps from it does not count.
SourceVerdict judge_source(const std::string& options, const DeviceProfile& target, const ReadUnit& read);

}  // namespace clvet::portability
