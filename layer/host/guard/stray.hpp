// What the checks of the host's own accesses are told.
#pragma once

#include <optional>
#include <string>

#include "common/base/byte_range.hpp"
#include "layer/model/object.hpp"
#include "layer/runtime/interrupted.hpp"

namespace clvet::guard {

using crash::Touch;

/// Why the host must keep off some bytes.
enum class Reason : uint8_t {
  upload_source,
  download_target,
  pending_map,
  read_by_command,  // CL_MEM_USE_HOST_PTR memory, like the next three
  written_by_command,
  stale_on_host,
  changed_on_host,
  read_mapping,
  discarded,
  outside_mapping,
  unmapped,
  svm_unmapped,
};

struct Restriction {
  Reason reason;
  ByteRange bytes;  // the addresses of the transfer, the mapping or the object
  Label memory;
  CallStack made;
  CallStack call_stack;  // of the transfer, the map or the command
  std::string command;   // as Command::describe gives it
  CallStack ended;       // the unmap, or the release
  cl_map_flags flags = 0;
  bool is_held_back = false;  // a user event keeps the transfer from starting
};

/// For checks.
struct StrayAccess {
  Restriction restriction;
  uintptr_t address = 0;
  Touch touch = Touch::write;
  std::optional<CallStack> call_stack;  // not set when the current call found the bytes changed
};

}  // namespace clvet::guard
