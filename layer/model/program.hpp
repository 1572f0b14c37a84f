// Models programs and their builds.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/kernel/build_inputs.hpp"
#include "layer/model/object.hpp"
#include "layer/runtime/quirks.hpp"

namespace clvet {

class Analysis;

/// Holds all that went into a program.
struct Sources {
  /// Says whether the headers of a unit can still only be had from the disk.
  bool depends_on_disk() const;

  std::vector<TranslationUnit> units;
  std::string link_options;
};

inline constexpr size_t kLargestModule = size_t{256} << 20;

enum class ProgramOrigin : uint8_t { source, binary, intermediate, built_in, linked, unknown };

/// Describes a program on one of its devices.
struct ProgramBuild {
  enum class Status : uint8_t { none, running, failed, succeeded };

  std::shared_ptr<const Device> device;
  Status status = Status::none;
  CallId call = CallId::none;  // the last build, compile or link
  CallStack call_stack;
  std::string options;
  std::shared_ptr<const Sources> sources;  // null when clvet never saw them
  std::shared_ptr<Analysis> analysis;      // null without sources, and in `api` mode
};

/// Returns the entry for this device or for one that it is a part of, or null when there is none.
template <class Entry>
const Entry* entry_for_device(const std::vector<Entry>& entries, const Device& device) {
  for (const Object* whole = &device; whole != nullptr; whole = whole->parent.get()) {
    for (const Entry& entry : entries) {
      if (entry.device.get() == whole) return &entry;
    }
  }
  if (!quirks::kListsParentsOfSubDevices) return nullptr;
  for (const Entry& entry : entries) {
    if (entry.device->is_part_of(device)) return &entry;
  }
  return nullptr;
}

struct Program : Object {
  static constexpr ObjectType kType = ObjectType::program;
  Program() : Object(kType) {}

  cl_program id() const { return static_cast<cl_program>(handle); }

  /// Returns the build for this device or for one that it is a part of, or null when there is none.
  const ProgramBuild* build_for(const Device& device) const;

  ProgramOrigin origin = ProgramOrigin::unknown;
  std::string source;
  std::string il;  // It is empty if the module is over kLargestModule.
  Specializations specializations;
  uint64_t opened_files = 0;         // the mark of those at its making
  std::vector<ProgramBuild> builds;  // one for each device
};

}  // namespace clvet
