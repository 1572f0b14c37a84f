// The layer asks clvet-debuginfo what the host's debug information says about some places in the application's code.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/kernel/struct_layout.hpp"

namespace clvet {

inline constexpr const char* kDebugInfoProgram = "clvet-debuginfo";

struct CodeAddress {
  std::string module;
  uint64_t offset = 0;  // from the module's load bias

  template <class Archive>
  void serialize(Archive& archive) {
    archive(module, offset);
  }
};

struct DebugRequest {
  std::vector<CodeAddress> addresses;
  bool wants_files = false;  // instead of the structs

  template <class Archive>
  void serialize(Archive& archive) {
    archive(addresses, wants_files);
  }
};

/// Says how to get from a frame to a struct or a number, or to an array of them, that one of its variables leads to.
struct StructRoute {
  static constexpr int32_t kFrameAddress = -1;  // the canonical frame address of DWARF
  static constexpr int32_t kModuleBias = -2;

  int32_t base = kFrameAddress;  // one of the two above, or DWARF's number of a register
  /// The first is added to the base. For each further one, a pointer is loaded from the address so far and it is added.
  std::vector<int64_t> offsets;
  uint64_t count = 1;
  uint32_t layout = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(base, offsets, count, layout);
  }
};

struct DebugScope {
  bool has_debug_information = false;  // This is about the whole module.
  std::vector<StructLayout> layouts;
  std::vector<StructRoute> routes;
  std::vector<std::string> files;  // the sources and headers of the unit, and the module's other sources

  template <class Archive>
  void serialize(Archive& archive) {
    archive(has_debug_information, layouts, routes, files);
  }
};

/// It has a scope for each address.
using DebugResponse = std::vector<DebugScope>;

}  // namespace clvet
