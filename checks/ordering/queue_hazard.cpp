#include "checks/check.hpp"
#include "checks/wording.hpp"

namespace clvet::checks::queue_hazard {
namespace {

struct Hazard {
  const Use* earlier;
  ByteRange bytes;
};

std::optional<Hazard> find_hazard(const Storage& storage, const Access& access, const Command& command,
                                  const State& state) {
  if (storage.uses.empty() || (storage.only_read && !access.writes)) return std::nullopt;
  if (storage.single_lane && storage.uses.front().position.tick.lane == command.position.tick.lane) return std::nullopt;
  std::optional<Hazard> assumed;
  for (auto use = storage.uses.rbegin(); use != storage.uses.rend(); ++use) {
    // The checks of mappings report conflicts with a mapping.
    if (!(use->writes || access.writes) || use->by_mapping || (use->atomic && access.atomic)) continue;
    if (state.order.precedes(use->position.tick, command.position)) continue;
    const auto bytes = certain_overlap(*use, access);
    if (!bytes) continue;
    if (!use->assumed || command.has_assumed_accesses()) return Hazard{&*use, *bytes};
    if (!assumed) assumed = Hazard{&*use, *bytes};
  }
  return assumed;
}

Finding& report(const Command& command, bool writes, const std::string& memory, const Use& earlier, Findings& out) {
  const auto verb = [](bool is_write) { return is_write ? "writes" : "reads"; };
  Finding& finding = out.add("{} {} {}, which {} {}, and nothing orders the two", command.describe(), verb(writes),
                             memory, describe(earlier), verb(earlier.writes));
  const uint32_t queue = command.queue->label.number;
  if (earlier.queue_number == queue) {
    finding.detail("both are on queue #{}, which is out of order, with no event or barrier between them", queue)
        .advise("put the earlier command's event in this one's wait list, or enqueue a barrier between them");
  } else {
    finding
        .detail("this is on queue #{} and the earlier on queue #{}, with no event or wait between them", queue,
                earlier.queue_number)
        .advise("put the earlier command's event in this one's wait list, or call clFinish on queue #{} first",
                earlier.queue_number);
  }
  if (command.blocking) finding.detail("a blocking call waits only for its own command");
  if (command.has_assumed_accesses() || earlier.assumed) finding.detail("{}", kAssumedAccess).as(Severity::warning);
  if (command.launch) finding.in_kernel(*command.launch->kernel);
  finding.deferral = unless_ordered_by_host(earlier.position, command.position);
  return finding.see("earlier command", earlier.call_stack);
}

void check_host(const std::optional<HostAccess>& host, const Command& command, const State& state, Findings& out) {
  if (!host) return;
  const uint64_t start = to_word(host->pointer);
  const auto hazard =
      find_hazard(state.host_memory, {nullptr, host->region.shifted(start), host->writes}, command, state);
  if (!hazard) return;
  report(command, host->writes, "host memory", *hazard->earlier, out)
      .detail("both use {} from this call's pointer", bytes_text(hazard->bytes.shifted(-start)))
      .distinguish("host");
}

void on_command(const Command& command, const State& state, Findings& out) {
  if (state.unmodelled.ordering) return;
  const Memory* reported = nullptr;
  for (const Access& access : command.accesses) {
    if (access.memory.get() == reported) continue;
    const auto hazard = find_hazard(access.storage(), access, command, state);
    if (!hazard) continue;
    reported = access.memory.get();
    report(command, access.writes, accessed_text(command, access), *hazard->earlier, out)
        .detail("they meet in {} of {}", bytes_within(*reported, hazard->bytes), memory_text(*reported))
        .about(*reported)
        .distinguish(std::to_string(access.parameter));
  }
  check_host(command.host_source, command, state, out);
  check_host(command.host_target, command, state, out);
}

}  // namespace

void listen(Listener& listener) { listener.on_every(on_command); }

}  // namespace clvet::checks::queue_hazard
