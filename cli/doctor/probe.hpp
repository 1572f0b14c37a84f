// `clvet doctor` runs this OpenCL program in a process of its own, because drivers crash and hang.
#pragma once

#include <string>

namespace clvet::cli {

enum class Binding : unsigned char {
  linked,  // symbols resolve as in a program linked with -lOpenCL, so a preload comes first
  opened,  // symbols come from the dlopen handle, as in OpenCV
};

/// Prints a line for the loader, each platform and each device, with a kind, a tab and a description.
std::string describe_machine(Binding binding);

/// Reads just past a buffer twice: at an index known before the launch, and at one that comes from the data.
/// Devices are numbered from 0 across all platforms.
void run_planted_bugs(size_t device_number);

inline constexpr const char* kProvableKernel = "fixed_index";
inline constexpr const char* kDataDependentKernel = "loaded_index";

}  // namespace clvet::cli
