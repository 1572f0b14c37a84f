// Addresses that signal handlers need, looked up beforehand because the dynamic linker takes locks.
#pragma once

#include "common/base/byte_range.hpp"

namespace clvet::crash {

struct Landmarks {
  ByteRange abort;
  ByteRange libc;
  ByteRange python;                    // the interpreter's module, if its changes of action cannot be hooked
  const void* const* abort_message{};  // where glibc keeps the reason for its own aborts
};

constinit inline Landmarks landmarks;

void find_landmarks();

}  // namespace clvet::crash
