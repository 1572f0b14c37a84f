// Signal handlers need these addresses. They are looked up beforehand, because the dynamic linker takes locks.
#pragma once

#include "common/base/byte_range.hpp"

namespace clvet {

struct ResolvedAddresses {
  ByteRange abort;
  ByteRange libc;
  ByteRange python;                    // This is the interpreter's module, if its calls of sigaction cannot be hooked.
  const void* const* abort_message{};  // glibc keeps the reason for its own aborts here.
};

constinit inline ResolvedAddresses resolved_addresses;

void resolve_addresses();

}  // namespace clvet
