// Sets a twin's arguments: the application's, then the hidden ones of twin_abi.hpp.
#pragma once

#include <array>
#include <vector>

#include "common/kernel/twin_abi.hpp"
#include "layer/launch/twin/handles.hpp"
#include "layer/launch/twin/observed.hpp"

namespace clvet::twin {

using ObjectWords = std::array<uint64_t, twin_abi::kDeepObjectWords>;

struct HiddenArguments {
  HiddenArguments(const PastLaunch& launch, const TwinSource& twin);

  cl_mem report = nullptr;
  std::array<uint64_t, twin_abi::kLaunchWords> launch_words{};
  std::vector<ObjectWords> objects;  // as in TwinSource::objects
  Buffer allocations;
  cl_mem scratch = nullptr;
  std::vector<cl_mem> written;  // by parameter
};

/// For a twin that looks pointers up: the SVM allocations that it could reach. False when the driver has no room.
bool add_allocation_table(const PastLaunch& launch, HiddenArguments& hidden);

/// False when the kernel was set up through an extension, which clvet cannot repeat on a kernel of its own.
bool can_pass_arguments(const Kernel& original, std::span<const KernelArgument> given);
cl_int set_given_arguments(cl_kernel kernel, const Kernel& original, std::span<const KernelArgument> given);

cl_int set_arguments(cl_kernel kernel, const PastLaunch& launch, const TwinSource& twin, const HiddenArguments& hidden);

}  // namespace clvet::twin
