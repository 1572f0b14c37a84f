#include "layer/entry/extensions.hpp"

#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "common/base/forever.hpp"
#include "layer/entry/routes.hpp"
#include "layer/entry/wrapper.hpp"
#include "layer/runtime/driver_query.hpp"

namespace clvet {
namespace {

/// Describes a driver's function. A function pointer carries no data, so each target needs its own entry point.
struct ExtensionTarget {
  void* address = nullptr;
  const char* name = nullptr;
  const Dispatch* next = nullptr;
};

template <class Call>
constexpr bool kIsUnknown = std::is_same_v<Call, call::UnknownExtension>;

/// A known function has a slot for each driver in the process, and all unknown ones share theirs.
template <class Call>
constinit std::array<ExtensionTarget, kIsUnknown<Call> ? 192 : 6> extension_targets{};

template <class Call>
[[gnu::noinline]] typename Call::Result call_target(Call call, const ExtensionTarget& target, const Caller& caller) {
  call.function = reinterpret_cast<decltype(call.function)>(target.address);
  if constexpr (kIsUnknown<Call>) call.name = target.name;
  return intercept(call, *target.next, caller);
}

// For an unknown function this reads more words than the caller passed.
template <class Call, size_t Slot, class... Arguments>
__attribute__((no_sanitize("address"))) typename Call::Result extension_entry_point(Arguments... arguments) {
  if constexpr (kIsUnknown<Call>) {
    return call_target(Call{{arguments...}}, extension_targets<Call>[Slot], CLVET_CALLER(true));
  } else {
    return call_target(Call{arguments...}, extension_targets<Call>[Slot], CLVET_CALLER(true));
  }
}

template <class Call, size_t... Slots>
constexpr auto extension_entry_points(std::index_sequence<Slots...> /*slots*/) {
  return std::array<decltype(Call::function), sizeof...(Slots)>{extension_entry_point<Call, Slots>...};
}

ForkSafeMutex& targets_mutex() {
  static Forever<ForkSafeMutex> mutex(LockRank::leaf);
  return *mutex;
}

/// Returns null when no slot is left.
template <class Call>
void* entry_point_for(const ExtensionTarget& wanted) {
  auto& targets = extension_targets<Call>;
  static constexpr auto kEntryPoints = extension_entry_points<Call>(std::make_index_sequence<targets.size()>());
  const std::lock_guard lock(targets_mutex());
  for (size_t slot = 0; slot < targets.size(); ++slot) {
    if (targets[slot].address == nullptr) targets[slot] = {wanted.address, strdup(wanted.name), wanted.next};
    if (targets[slot].address == wanted.address) return reinterpret_cast<void*>(kEntryPoints[slot]);
  }
  return nullptr;
}

/// Returns 0 when the platform reports no version.
cl_version reported_version(cl_platform_id platform, std::string_view extension) {
  std::vector<cl_name_version> reported;
  const auto known = track::known_or_discovered<Platform>(platform);
  if (known && known->limits.version >= 300) {
    reported = query_list<cl_name_version>(driver().clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION);
    // The platform lists only the extensions that all its devices have.
    std::array<cl_device_id, 16> devices{};
    driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
    for (cl_device_id device : devices) {
      if (device == nullptr) break;
      const auto own = query_list<cl_name_version>(driver().clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION);
      reported.insert(reported.end(), own.begin(), own.end());
    }
  }
  const auto found = std::ranges::find_if(reported, [&](const auto& each) { return each.name == extension; });
  return found != reported.end() ? found->version : 0;
}

/// Drivers before OpenCL 3.0 report no versions, and their extensions count as 1.0.0. The signatures of command buffers
/// have changed, so for those a guess is not enough, and the result is then 0.
cl_version extension_version(cl_platform_id platform, std::string_view extension) {
  constexpr cl_version kFirstRelease = CL_MAKE_VERSION(1, 0, 0);
  const cl_version reported = reported_version(platform, extension);
  if (!extension.starts_with("cl_khr_command_buffer")) return reported != 0 ? reported : kFirstRelease;
  if (reported != kFirstRelease) return reported;
  // Intel's runtime says 1.0.0 of a draft. Only a version of mutable dispatch shows which draft that is.
  if (!track::known_or_discovered<Platform>(platform)->limits.name.starts_with("Intel")) return reported;
  const cl_version companion = reported_version(platform, "cl_khr_command_buffer_mutable_dispatch");
  return companion >= CL_MAKE_VERSION(0, 9, 3) && companion < kFirstRelease ? reported : 0;
}

/// Returns the entry point of a function that the dispatch table has too, such as clCreateFromGLBuffer.
void* core_entry_point(const ExtensionTarget& target) {
  const std::string_view name = target.name;
  const Dispatch* table = find_call(name) ? open_route(*target.next) : nullptr;
  if (table == nullptr) return nullptr;
#define CLVET_CALL(function, result, parameters, arguments) \
  if (name == "cl" #function) return reinterpret_cast<void*>(table->cl##function);
#include "generated/call_list.inc"
#undef CLVET_CALL
  return nullptr;
}

bool has_signature_of(CallId call, const ExtensionTarget& target, cl_platform_id platform) {
  const CallInfo& info = info_of(call);
  return info.name == target.name && info.extension.covers(extension_version(platform, info.extension.name));
}

/// Returns the entry point of a function in extension_calls.txt, for the version that the platform reports.
void* described_entry_point(const ExtensionTarget& target, cl_platform_id platform) {
#define CLVET_CALL(function, result, parameters, arguments) \
  if (has_signature_of(CallId::function, target, platform)) return entry_point_for<call::function>(target);
#include "generated/extension_call_list.inc"
#undef CLVET_CALL
  return nullptr;
}

/// Loaders look up the clIcd functions for their own use, and an unknown query changes nothing.
bool needs_no_wrapper(std::string_view name) {
  return name.starts_with("clIcd") || (name.starts_with("clGet") && name.find("DeviceIDs") == std::string_view::npos);
}

void* wrap_extension(const ExtensionTarget& target, cl_platform_id platform) {
  if (target.address == nullptr || target.name == nullptr) return target.address;
  void* entry_point = nullptr;
  catch_exceptions([&] {
    entry_point = described_entry_point(target, platform);
    if (entry_point != nullptr || needs_no_wrapper(target.name)) return;
    entry_point = core_entry_point(target);
    if (entry_point == nullptr && sizeof(void*) == 8) entry_point = entry_point_for<call::UnknownExtension>(target);
    if (entry_point == nullptr) track::note_unwrapped_function(target.name);
  });
  return entry_point != nullptr ? entry_point : target.address;
}

}  // namespace

void* look_up_extension(call::GetExtensionFunctionAddress call, const Dispatch& next) {
  return wrap_extension({call.forward(next), call.func_name, &next}, nullptr);
}

void* look_up_extension(call::GetExtensionFunctionAddressForPlatform call, const Dispatch& next) {
  return wrap_extension({call.forward(next), call.func_name, &next}, call.platform);
}

}  // namespace clvet
