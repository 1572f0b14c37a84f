#include "checks/calls/common/rule.hpp"
#include "checks/mappings/open_mappings.hpp"

namespace clvet::checks::map_overlap {
namespace {

constexpr Rule kOnlyReadsOverlap{"clEnqueueMap* clEnqueueSVMMap", CL_INVALID_OPERATION,
                                 "only mappings for reading may overlap"};

void on_command(const Command& command, const State& state, Findings& out) {
  if (!command.maps || command.maps->coherent || command.accesses.front().certainty != Certainty::all) return;
  const Mapping& fresh = *command.maps;
  const Access& access = command.accesses.front();
  const Memory& memory = *access.memory;
  const auto overlaps = [&](const Mapping& other) { return fresh.region.overlap(other.region).has_value(); };
  const auto other = memory.storage->mappings.find(conflicts_with(access, command, state), state.order, overlaps);
  if (!other) return;
  Finding& finding = out.add("{} maps bytes of {} that are mapped already, and one of the two mappings writes",
                             command.describe(), memory.describe());
  finding.detail("this call maps {} {}", mapped_text(fresh), purpose_text(fresh))
      .detail("{} are mapped {}", mapped_text(*other), purpose_text(*other))
      .detail("both hold {} of {}", bytes_within(memory, *fresh.region.overlap(other->region)), memory_text(memory))
      .advise("unmap the first mapping before this call, or map ranges that are apart; offsets are in bytes");
  explain_mapping(*other, command, finding);
  cite(finding, kOnlyReadsOverlap).about(memory);
  if (fresh.is_of_svm() && other->is_of_svm()) {
    finding.detail("this is harmless on a CPU, but a GPU may overwrite what the host wrote through the first mapping")
        .as(Severity::warning);
  }
  finding.deferral = unless_apart(other, command.position);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::map_overlap
