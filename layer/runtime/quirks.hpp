// Lists where drivers depart from the specification, or from each other, in a way that changes what the layer does.
// Each workaround is found by searching for its name. A flag is true when it costs nothing to allow for on every
// driver.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

namespace clvet::quirks {

/// PoCL names the parent in CL_CONTEXT_DEVICES and CL_PROGRAM_DEVICES where the application gave a sub-device.
inline constexpr bool kListsParentsOfSubDevices = true;

/// When PoCL finds no device of a type, it returns an empty context beside the error. That handle is good only for
/// being released, and may lie at the address of an object that is gone.
inline constexpr bool kReturnsPlaceholderOnFailure = true;

/// NVIDIA grants a map of no bytes, and returns NULL for it.
inline constexpr bool kGrantsEmptyMaps = true;

/// Drivers count up to this many bytes of their own in CL_KERNEL_LOCAL_MEM_SIZE, and still run a kernel that fills all
/// of local memory.
inline constexpr uint64_t kDriverLocalBytes = 8;

/// AMD lets a kernel with reqd_work_group_size go beyond the limit that it gives for the device. NVIDIA and rusticl run
/// groups beyond the limit that they give for the kernel. So only the larger of the two is sure to be enforced.
constexpr size_t enforced_group_limit(size_t of_device, size_t of_kernel) { return std::max(of_device, of_kernel); }

/// Without this option, NVIDIA's compiler prints a count of its warnings on the application's stderr.
inline constexpr const char* kQuietBuildOption = "-w";

/// On NVIDIA a group of more than 256 work-items fits only if each uses few registers, and a twin needs more than its
/// kernel. With this option a group of 1024 still fits.
inline constexpr const char* kRegisterLimitOption = " -cl-nv-maxrregcount=64";

inline bool needs_register_limit(std::span<const std::string> device_extensions, uint64_t group_size) {
  return group_size > 256 && std::ranges::count(device_extensions, "cl_nv_compiler_options") > 0;
}

/// PoCL compiles every kernel once more to hand out a program's binary. It has a cache of its own.
inline bool recompiles_to_give_binary(std::string_view platform_name) {
  return platform_name.starts_with("Portable Computing Language");
}

/// PoCL runs a work-group on a CPU as loops between its barriers. If the code after a conditional barrier has several
/// ways to the code that follows the condition, it sends the whole group the way of its first work-item.
inline bool miscompiles_barriers(std::string_view platform_name, bool is_cpu) {
  return is_cpu && platform_name.starts_with("Portable Computing Language");
}

/// From version 7 on, PoCL turns to a sounder method for a kernel in which a loop has a barrier and two exits.
inline bool can_be_steered_to_continuations(const std::string& platform_version) {
  const size_t name = platform_version.find("PoCL ");
  return name != std::string::npos && std::strtol(platform_version.c_str() + name + 5, nullptr, 10) >= 7;
}

/// Intel's runtime has this queue property, and leaves it out when it is asked for a queue's properties. So clvet
/// knows of it only in a queue that it saw being made.
inline constexpr uint64_t kThreadLocalExecution = 1U << 31;

/// PoCL puts each kernel into a library of its own, so the module of a crash tells which kernel was running.
inline bool is_library_of_kernel(std::string_view file_name, const std::string& kernel) {
  return file_name == kernel + ".so";
}

/// NVIDIA's driver starts some threads before a layer can see them. It names them all.
inline bool is_driver_thread(std::string_view thread_name) { return thread_name.starts_with("cuda"); }

/// Some drivers run callbacks only after a whole batch of commands, so a command that waits for the work of a callback
/// must be flushed apart from it.
inline constexpr bool kRunsCallbacksAfterBatch = true;

/// The LLVM in a driver installs signal handlers when it starts and when it compiles, and PoCL takes SIGFPE.
inline constexpr bool kInstallsSignalHandlers = true;

/// Some drivers free what is left of a context's SVM allocations with the context.
inline constexpr bool kFreesSvmWithContext = true;

}  // namespace clvet::quirks
