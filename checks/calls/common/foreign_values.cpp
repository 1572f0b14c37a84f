#include "checks/calls/common/foreign_values.hpp"

#include <algorithm>

#include "checks/calls/common/shared_rules.hpp"

namespace clvet::checks {
namespace {

struct WellKnown {
  uint64_t value;
  std::string_view name;
  std::string_view extension;
};

// The values are given as numbers, since older headers lack some of the names.
constexpr WellKnown kMemoryFlags[] = {
    {1U << 20, "CL_MEM_FORCE_HOST_MEMORY_INTEL", "cl_intel_mem_force_host_memory"},
    {1U << 24, "CL_MEM_NO_ACCESS_INTEL", "cl_intel_planar_yuv"},
    {1U << 29, "CL_MEM_EXT_HOST_PTR_QCOM", "cl_qcom_ext_host_ptr"},
};
constexpr WellKnown kQueueFlags[] = {
    {1U << 29, "CL_QUEUE_NO_SYNC_OPERATIONS_INTEL", "cl_intel_queue_no_sync_operations"},
    {1U << 31, "CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL", "cl_intel_exec_by_local_thread"},
};
constexpr WellKnown kPropertyNames[] = {
    {0x1096, "CL_QUEUE_PRIORITY_KHR", "cl_khr_priority_hints"},
    {0x1097, "CL_QUEUE_THROTTLE_KHR", "cl_khr_throttle_hints"},
    {0x2008, "CL_GL_CONTEXT_KHR", "cl_khr_gl_sharing"},
    {0x2009, "CL_EGL_DISPLAY_KHR", "cl_khr_gl_sharing"},
    {0x200A, "CL_GLX_DISPLAY_KHR", "cl_khr_gl_sharing"},
    {0x2030, "CL_CONTEXT_MEMORY_INITIALIZE_KHR", "cl_khr_initialize_memory"},
    {0x2032, "CL_CONTEXT_TERMINATE_KHR", "cl_khr_terminate_context"},
    {0x403F, "CL_CONTEXT_OFFLINE_DEVICES_AMD", "cl_amd_offline_devices"},
    {0x40B0, "CL_PRINTF_CALLBACK_ARM", "cl_arm_printf"},
    {0x40B1, "CL_PRINTF_BUFFERSIZE_ARM", "cl_arm_printf"},
    {0x4106, "CL_CONTEXT_SHOW_DIAGNOSTICS_INTEL", "cl_intel_driver_diagnostics"},
    {0x418C, "CL_QUEUE_FAMILY_INTEL", "cl_intel_command_queue_families"},
    {0x418D, "CL_QUEUE_INDEX_INTEL", "cl_intel_command_queue_families"},
};

constexpr uint64_t kCoreQueueFlags = 2 * CL_QUEUE_ON_DEVICE_DEFAULT - 1;

/// Returns nothing for a value of 0.
std::optional<ForeignValue> identify(std::string_view argument, uint64_t value, std::span<const WellKnown> table) {
  if (value == 0) return std::nullopt;
  const auto known = std::ranges::find(table, value, &WellKnown::value);
  if (known == table.end()) return ForeignValue{argument, fmt::format("{:#x}", value)};
  return ForeignValue{argument, std::string(known->name), known->extension};
}

std::optional<ForeignValue> find_in_list(std::string_view argument, const PropertyList& list) {
  const auto foreign = std::ranges::find_if(list.properties, may_be_extension_enumerant, &PropertyList::Property::name);
  if (foreign != list.properties.end()) return identify(argument, foreign->name, kPropertyNames);
  return identify(argument, list.find(CL_QUEUE_PROPERTIES).value_or(0) & ~kCoreQueueFlags, kQueueFlags);
}

std::optional<ForeignValue> find_in_argument(const ArgumentInfo& argument, uint64_t value) {
  if (argument.type == "cl_mem_flags") return identify(argument.name, value & ~kCoreMemoryFlags, kMemoryFlags);
  if (argument.type == "cl_command_queue_properties") {
    return identify(argument.name, value & ~kCoreQueueFlags, kQueueFlags);
  }
  const bool is_list_of_pairs = argument.type.starts_with("const") && argument.type.ends_with("_properties*");
  if (!is_list_of_pairs) return std::nullopt;
  return find_in_list(argument.name, PropertyList(reinterpret_cast<const void*>(value)));
}

}  // namespace

std::optional<ForeignValue> find_refused_value(const CallFrame& frame) {
  const cl_int status = frame.status;
  if (status != CL_INVALID_VALUE && status != CL_INVALID_PROPERTY && status != CL_INVALID_QUEUE_PROPERTIES) {
    return std::nullopt;
  }
  const std::span<const ArgumentInfo> arguments = info_of(frame.id).arguments;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (auto found = find_in_argument(arguments[index], frame.words[index])) return found;
  }
  return std::nullopt;
}

}  // namespace clvet::checks
