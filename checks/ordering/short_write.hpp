// Names the write that should have covered bytes which were read unwritten.
#pragma once

#include "checks/check.hpp"
#include "checks/wording.hpp"
#include "layer/model/causes.hpp"

namespace clvet::checks {

/// The offset is that of an unwritten byte within the memory's storage.
inline void name_short_write(Finding& finding, const Memory& memory, const WriteHistory& history, uint64_t offset) {
  finding.leads_to(cause::unwritten(memory));
  const Write* write = history.last_before(offset);
  if (write == nullptr || !write->bytes.overlaps(memory.bytes())) return;
  const ByteRange written = write->bytes.intersect(memory.bytes());
  finding.detail("{} wrote only {}", write->describe(), bytes_within(memory, written))
      .see("partly written", write->call_stack);
  const uint64_t ratio = memory.size % written.size() == 0 ? memory.size / written.size() : 0;
  if (ratio == 2 || ratio == 4 || ratio == 8) {
    finding.advise("that write covers 1/{} of the memory: check its count, and the element size that it takes", ratio);
  } else {
    finding.advise("make that write cover all that is read, or fill the memory first");
  }
}

}  // namespace clvet::checks
