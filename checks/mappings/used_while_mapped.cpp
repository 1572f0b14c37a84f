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
  if (command.has_assumed_accesses()) verb = "uses";
  Finding& finding = out.add("{} {} {} while it is mapped for {}", command.describe(), verb,
                             accessed_text(command, access), mapping->writes() ? "writing" : "reading");
  finding.detail("{} are mapped {}", mapped_text(*mapping), purpose_text(*mapping))
      .detail("the command uses {} of {}", bytes_within(*access.memory, access.region.hull()),
              memory_text(*access.memory))
      .advise("enqueue {} before this command", mapping->is_of_svm() ? "clEnqueueSVMUnmap" : "clEnqueueUnmapMemObject");
  explain_mapping(*mapping, command, finding);
  if (!same_bytes) {
    finding.detail("the bytes differ, but {} counts as mapped as a whole",
                   mapping->is_of_svm() ? "for a launch an SVM allocation" : "a memory object");
  }
  if (command.has_assumed_accesses()) finding.detail("{}", kAssumedAccess);
  if (!same_bytes || !certain || command.has_assumed_accesses()) finding.as(Severity::warning);
  finding.rule("no command may use memory that is mapped for writing, or write memory that is mapped for reading")
      .about(*access.memory)
      .distinguish(std::to_string(access.parameter));
  if (command.launch) finding.in_kernel(*command.launch->kernel);
  finding.deferral = unless_apart(mapping, command.position);
}

/// Finds a conflicting mapping of bytes that the access has too.
MappingTable::Entry find_on_same_bytes(const Command& command, const Access& access, const State& state) {
  MappingTable::Query query = conflicts_with(access, command, state);
  // A launch without a summary may touch any part of an SVM argument, so only a mapping of all of it counts.
  const bool needs_all = command.has_assumed_accesses();
  if (needs_all && access.memory->kind == MemoryKind::svm) query.bytes.end = query.bytes.begin + 1;
  return access.storage().mappings.find(query, state.order, [&](const Mapping& mapping) {
    if (needs_all && mapping.is_of_svm()) return mapping.region.hull().contains(access.region.hull());
    return mapping.region.overlap(access.region).has_value();
  });
}

/// A memory object is mapped as a whole. Transfers use SVM by the region, but a launch takes the whole allocation.
MappingTable::Entry find_on_other_bytes(const Command& command, const Access& access, const State& state) {
  const MappingTable& mappings = access.storage().mappings;
  const auto any = [](const Mapping&) { return true; };
  MappingTable::Query query = conflicts_with(access, command, state);
  query.bytes = access.memory->bytes();
  const bool takes_allocation = access.memory->kind == MemoryKind::svm && command.launch && command.launch->verdict;
  if (!takes_allocation) query.by = MappingTable::By::object;
  return mappings.find(query, state.order, any);
}

/// Returns true when it has added a finding.
bool check_access(const Command& command, const Access& access, const State& state, Findings& out) {
  if (access.as_host_memory || (access.certainty == Certainty::possible && !is_in_source(command, access)))
    return false;
  const MappingTable::Entry on_same_bytes = find_on_same_bytes(command, access, state);
  const MappingTable::Entry mapping = on_same_bytes ? on_same_bytes : find_on_other_bytes(command, access, state);
  if (mapping) report(command, access, mapping, on_same_bytes != nullptr, out);
  return mapping != nullptr;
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

void listen(Listener& listener) { listener.on_every(on_command); }

}  // namespace clvet::checks::used_while_mapped
