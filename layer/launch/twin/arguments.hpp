// Sets a twin's arguments: the application's, then the hidden ones of twin_abi.hpp.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "common/kernel/twin_abi.hpp"
#include "layer/launch/twin/owned_handle.hpp"
#include "layer/model/events/device.hpp"

namespace clvet::twin {

using ObjectWords = std::array<uint64_t, twin_abi::kDeepObjectWords>;

struct HiddenArguments {
  HiddenArguments(const Launch& launch, const TwinSource& twin);

  cl_mem report = nullptr;
  std::array<uint64_t, twin_abi::kLaunchWords> launch_words{};
  std::vector<ObjectWords> objects;  // as in TwinSource::objects
  std::shared_ptr<const Buffer> allocations;
  Buffer amendments;
  cl_mem scratch = nullptr;
  std::vector<cl_mem> written;  // by parameter
};

cl_int set_arguments(cl_kernel kernel, const Launch& launch, const TwinSource& twin, const HiddenArguments& hidden);

}  // namespace clvet::twin
