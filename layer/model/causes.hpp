// Names the circumstances that tie a finding to an earlier one. Finding::leads_to and Finding::follows_from take them.
#pragma once

#include <fmt/format.h>

#include "layer/model/launch.hpp"

namespace clvet::cause {

/// Every error and warning leads to this for its own call.
inline std::string call(CallStack place) { return fmt::format("call {} {}", place.id, name_of(place.call)); }

inline std::string of_object(std::string_view state, const Label& label) {
  return fmt::format("{} {} #{}", state, label.noun, label.number);
}

/// A command that should have written the memory failed, or had an access skipped.
inline std::string spoiled(std::string_view object) { return fmt::format("spoiled {}", object); }
inline std::string spoiled(const Memory& memory) { return of_object("spoiled", memory.label); }

/// Some of the memory was read before anything wrote it.
inline std::string unwritten(const Memory& memory) { return of_object("unwritten", memory.label); }

/// Host and kernel disagree on the elements of the memory.
inline std::string misread(const Memory& memory) { return of_object("misread", memory.label); }

/// A kernel went outside the memory.
inline std::string overrun(const Memory& memory) { return of_object("overrun", memory.label); }

/// A command needed the memory to have this many bytes.
inline std::string short_of(const Memory& memory, uint64_t size) {
  return of_object(fmt::format("short of {}", size), memory.label);
}

/// Says something about the launches of one kernel from one place.
inline std::string of_launch(std::string_view what, const Launch& launch) {
  return fmt::format("{} {} {}", what, launch.call_stack.id, *launch.kernel->name);
}

/// A read gave zeros in place of the data.
inline std::string skipped_read(const Launch& launch) { return of_launch("skipped", launch); }

/// After a divergent barrier, a driver may run work-items past their guards.
inline std::string divergence(const Kernel& kernel) { return "divergence " + *kernel.name; }

/// Host and kernel disagree on a struct that is passed by value, so none of its values can be trusted.
inline std::string garbled_argument(const Kernel& kernel) { return "garbled " + *kernel.name; }

}  // namespace clvet::cause
