// A twin is a kernel rewritten to check its own accesses. This is how one is asked for, and what comes back.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "clvet/kernel_info.hpp"

namespace clvet {

struct TwinRequest {
  std::string kernel;
  std::vector<uint32_t> checked_sites;  // ascending

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kernel, checked_sites);
  }
};

struct TwinSource {
  std::vector<std::string> units;  // preprocessed, one for each of the program's

  template <class Archive>
  void serialize(Archive& archive) {
    archive(units);
  }
};

}  // namespace clvet
