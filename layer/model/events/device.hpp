// These events tell the checks what twins and canaries saw. They are raised when the application waits, long after the
// launch's own call, so a finding needs `.at(launch.call_stack)`.
#pragma once

#include <array>
#include <optional>

#include "common/kernel/twin_abi.hpp"
#include "common/kernel/twin_source.hpp"
#include "layer/model/launch.hpp"

namespace clvet {

using WorkItem = std::array<uint64_t, 3>;  // a global id

enum class Evidence : uint8_t { proof, device };

/// Describes a bad access, and how it was found.
struct KernelFault : proof::Fault {
  Evidence evidence = Evidence::proof;
  /// Gives the contents of an argument, if it can. It is null unless the evidence is the device's, and takes locks.
  std::optional<std::string> (*read_back)(const Launch& launch, size_t parameter) = nullptr;
};

/// A twin saw a bad access that the verdict did not have. Where the object is unknown, the offset is an address.
struct DeviceFault {
  const Launch& launch;
  KernelFault fault;
};

/// Describes what the lowest work-item saw of one kind at one slot.
struct Observation {
  twin_abi::Kind kind{};
  uint32_t slot = 0;
  uint32_t object = twin_abi::kNoObject;
  WorkItem work_item{};
  uint32_t work_items = 0;
  uint64_t first = 0;  // see twin_abi::Kind
  uint64_t second = 0;
};

/// Describes the other side of a race.
struct ConflictingAccess {
  uint32_t slot = 0;
  std::optional<WorkItem> work_item;  // a second reader in a large launch is known only to be of another group
  bool same_group = false;
  bool needs_smaller_groups = false;  // The local size was NULL, and the one that the driver picked hides the race.
};

/// A twin saw something other than a bad access.
struct TwinObserved {
  const TwinSlot& slot() const { return twin.slots[what.slot]; }
  /// Only the kinds that come from a value check have one.
  const ValueCheck& value_check() const { return twin.value_checks[what.object]; }

  ObjectRef object() const {
    if (what.object >= twin.objects.size()) return {};
    const bool is_parameter = what.object < launch.kernel->parameter_count;
    return {is_parameter ? ObjectRef::Kind::parameter : ObjectRef::Kind::variable, twin.objects[what.object].index};
  }

  const Launch& launch;
  const TwinSource& twin;
  const Observation& what;
  std::optional<ConflictingAccess> conflict;  // for a race
};

/// A kernel changed the bytes [begin, end) of the padding around a buffer, counted from the buffer's start.
struct CanaryChanged {
  const Launch& launch;
  size_t argument = 0;
  int64_t begin = 0;
  int64_t end = 0;
  bool may_reach_further = false;  // the change goes on to the edge of the padding
};

}  // namespace clvet
