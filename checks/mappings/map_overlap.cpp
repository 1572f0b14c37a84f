#include "checks/calls/common/rule.hpp"
#include "checks/mappings/open_mappings.hpp"

namespace clvet::checks::map_overlap {
namespace {

constexpr Rule kOnlyReadsOverlap{"clEnqueueMap* clEnqueueSVMMap", CL_INVALID_OPERATION,
                                 "only mappings for reading may overlap"};

void on_command(const Command& command, const State& state, Findings& out) {
  if (!command.maps || command.maps->coherent || command.accesses.front().certainty != Certainty::all) return;
  const Mapping& fresh = *command.maps;
  const Memory& memory = *command.accesses.front().memory;
  for (const auto& other : memory.storage->mappings) {
    if (!(fresh.writes() || other->writes()) || !may_be_open(*other, command, state)) continue;
    const std::optional<ByteRange> shared = fresh.region.overlap(other->region);
    if (!shared) continue;
    Finding& finding = out.add("{} maps bytes of {} that are mapped already, and one of the two mappings writes",
                               command.describe(), memory.describe());
    finding.detail("this call maps {} {}", mapped_text(fresh), purpose_text(fresh))
        .detail("{} are mapped {}", mapped_text(*other), purpose_text(*other))
        .detail("both hold {} of {}", bytes_within(memory, *shared), memory_text(memory))
        .advise("unmap the first mapping before this call, or map ranges that are apart; offsets are in bytes");
    explain_mapping(*other, command, finding);
    cite(finding, kOnlyReadsOverlap).about(memory);
    finding.deferral = unless_apart(other, command.position);
    return;
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::map_overlap
