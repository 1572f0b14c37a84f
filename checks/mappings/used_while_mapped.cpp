#include "checks/mappings/open_mappings.hpp"

namespace clvet::checks::used_while_mapped {
namespace {

/// Tells whether the kernel's source has such an access, even if it is not certain to happen.
bool is_in_source(const Command& command, const Access& access) {
  if (!command.launch || !command.launch->verdict || access.parameter < 0) return false;
  const proof::ArgumentUse& use = command.launch->verdict->uses[access.parameter];
  return !(access.writes ? use.written : use.read).bytes.empty();
}

void report(const Command& command, const Access& access, const std::shared_ptr<const Mapping>& mapping,
            bool same_bytes, Findings& out) {
  const bool certain = access.certainty != Certainty::possible;
  const char* verb = access.writes ? (certain ? "writes" : "may write") : (certain ? "reads" : "may read");
  if (command.launch && !command.launch->verdict) verb = "uses";
  Finding& finding = out.add("{} {} {} while it is mapped for {}", command.describe(), verb,
                             accessed_text(command, access), mapping->writes() ? "writing" : "reading");
  finding.detail("{} are mapped {}", mapped_text(*mapping), purpose_text(*mapping))
      .detail("the command uses {} of {}", bytes_within(*access.memory, access.region.hull()),
              memory_text(*access.memory))
      .advise("enqueue {} before this command",
              mapping->mapped.call == CallId::EnqueueSVMMap ? "clEnqueueSVMUnmap" : "clEnqueueUnmapMemObject");
  explain_mapping(*mapping, command, finding);
  if (!same_bytes) finding.detail("the bytes differ, but a memory object counts as mapped as a whole");
  if (!same_bytes || !certain) finding.as(Severity::warning);
  finding.rule("no command may use memory that is mapped for writing, or write memory that is mapped for reading")
      .about(*access.memory)
      .distinguish(std::to_string(access.parameter));
  if (command.launch) finding.in_kernel(*command.launch->kernel);
  finding.deferral = unless_apart(mapping, command.position);
}

/// Without a summary, a launch is assumed to touch some part of each argument, which need not be the mapped part.
bool may_miss_mapping(const Command& command, const Access& access, const Mapping& mapping) {
  return command.launch && !command.launch->verdict && !mapping.region.hull().contains(access.region.hull());
}

/// Returns true when it has added a finding.
bool check_access(const Command& command, const Access& access, const State& state, Findings& out) {
  const Memory& memory = *access.memory;
  if (access.as_host_memory || (access.certainty == Certainty::possible && !is_in_source(command, access)))
    return false;
  std::shared_ptr<const Mapping> on_other_bytes;
  for (const auto& mapping : access.storage().mappings) {
    if (!(mapping->writes() || access.writes) || !mapping->memory_bytes.overlaps(memory.bytes())) continue;
    if (mapping->coherent || !may_be_open(*mapping, command, state)) continue;
    // SVM is mapped by the region, and a memory object as a whole.
    const bool by_region = mapping->mapped.call == CallId::EnqueueSVMMap;
    if (by_region && may_miss_mapping(command, access, *mapping)) continue;
    if (mapping->region.overlap(access.region)) {
      report(command, access, mapping, true, out);
      return true;
    }
    if (!by_region) on_other_bytes = mapping;
  }
  if (on_other_bytes) report(command, access, on_other_bytes, false, out);
  return on_other_bytes != nullptr;
}

void on_command(const Command& command, const State& state, Findings& out) {
  if (command.maps || command.unmaps) return;
  const Memory* reported = nullptr;
  for (const Access& access : command.accesses) {
    if (access.storage().mappings.empty() || access.memory.get() == reported) continue;
    if (check_access(command, access, state, out)) reported = access.memory.get();
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::used_while_mapped
