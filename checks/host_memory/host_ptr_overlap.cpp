#include "checks/check.hpp"
#include "checks/wording.hpp"
#include "common/base/text.hpp"
#include "layer/model/events/host_memory.hpp"

namespace clvet::checks::host_ptr_overlap {
namespace {

/// Records that another object was used over some of the same bytes.
struct Conflict {
  ByteRange bytes;
  CallStack call_stack;
  bool writes;
};

void report_conflict(const Command& command, const Memory& memory, const Memory& other, const Conflict& conflict,
                     Findings& out) {
  Finding& finding = out.add("{} uses {}, which shares {} of host memory with {}", command.describe(),
                             memory.describe(), counted(conflict.bytes.size(), "byte"), other.describe());
  finding
      .detail("both were made with CL_MEM_USE_HOST_PTR: {} has {} and {} has {}", memory.describe(),
              counted(memory.size, "byte"), other.describe(), other.size)
      .detail("the shared bytes start at offset {} of {}, and {} writes them",
              conflict.bytes.begin - to_word(memory.host_pointer), memory.describe(),
              conflict.writes ? "a command on " + other.describe() : "this command")
      .rule("commands on several objects over the same host memory have undefined results, as each may be cached")
      .advise("use one buffer, with sub-buffers for its parts")
      .about(memory)
      .about(other)
      .see(other.describe() + " used", conflict.call_stack);
  const bool is_earlier_assumed =
      conflict.call_stack.known() && other.storage->attached.find<SharesHostMemory>()->assumed;
  if (command.has_assumed_accesses() || is_earlier_assumed) finding.detail("{}", kAssumedAccess).as(Severity::warning);
}

ByteRange host_bytes(const Access& access) {
  return access.region.hull().shifted(to_word(access.memory->host_pointer) - access.memory->offset);
}

/// Without a kernel's source, only a flag can show that it writes.
bool is_write(const Access& access) {
  return access.writes && (access.certainty != Certainty::possible || (access.memory->flags & CL_MEM_WRITE_ONLY) != 0);
}

std::optional<Conflict> find_conflict(const Command& command, const Access& access, const Memory& other) {
  const ByteRange bytes = host_bytes(access);
  for (const Access& second : command.accesses) {
    if (second.memory->storage != other.storage || !host_bytes(second).overlaps(bytes)) continue;
    if (is_write(access)) return Conflict{bytes.intersect(host_bytes(second)), {}, false};
  }
  const auto& earlier = *other.storage->attached.find<SharesHostMemory>();
  if (earlier.written.overlaps(bytes)) return Conflict{bytes.intersect(earlier.written), earlier.last_write, true};
  if (earlier.used.overlaps(bytes) && is_write(access))
    return Conflict{bytes.intersect(earlier.used), earlier.last_use, false};
  return std::nullopt;
}

void check_shared_memory(const Command& command, const State&, Findings& out) {
  if (command.unmaps) return;
  for (const Access& access : command.accesses) {
    if (access.memory->host_pointer == nullptr) continue;
    const auto* shared = access.storage().attached.find<SharesHostMemory>();
    if (shared == nullptr) continue;
    for (const auto& known : shared->others) {
      const auto other = known.lock();
      if (!other || other->destroyed) continue;
      if (const auto conflict = find_conflict(command, access, *other)) {
        return report_conflict(command, *access.memory, *other, *conflict, out);
      }
    }
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(check_shared_memory); }

}  // namespace clvet::checks::host_ptr_overlap
