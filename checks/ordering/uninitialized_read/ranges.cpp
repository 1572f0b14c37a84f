#include <algorithm>

#include "checks/check.hpp"
#include "checks/ordering/short_write.hpp"
#include "checks/wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::uninitialized_read::ranges {
namespace {

/// Finds the first unwritten range that the read certainly meets. A mere copy may carry padding along, so it counts
/// only when one such range is at least half of it.
std::optional<ByteRange> unwritten_in(const Storage& storage, const Region& read, Certainty certainty, bool copies) {
  ByteRange rest = read.hull();
  while (const std::optional<ByteRange> unwritten = storage.unwritten.first_within(rest)) {
    const bool large_enough = !copies || 2 * unwritten->size() >= read.hull().size();
    if (large_enough && certain_overlap(Region::of(*unwritten), Certainty::all, read, certainty)) return unwritten;
    rest.begin = unwritten->end;
  }
  return std::nullopt;
}

Finding& report_unwritten(const Command& command, const Access& access, ByteRange unwritten, Findings& out) {
  const Memory& memory = *access.memory;
  const bool all = memory.storage->unwritten.first_within(memory.bytes()) == memory.bytes();
  Finding& finding = out.add("{} reads {}, {} nothing wrote", command.describe(), accessed_text(command, access),
                             all ? "which" : "part of which");
  finding.detail("{} are unwritten, of {}", bytes_within(memory, unwritten), memory_text(memory))
      .about(memory)
      .distinguish(std::to_string(access.parameter));
  const uint64_t written = unwritten.begin - memory.offset;
  const auto* from_host = memory.storage->unwritten.host_origin_of(unwritten);
  if (from_host == nullptr) name_short_write(finding, memory, memory.storage->writes, unwritten.begin);
  if (from_host != nullptr) {
    finding.leads_to(cause::unwritten(memory))
        .see(from_host->by_mapping ? "mapped" : "uploaded", from_host->call_stack)
        .advise("the host never wrote these bytes {}: check the loop that should fill them",
                from_host->by_mapping ? "while they were mapped" : "between malloc and the upload");
  } else if (all) {
    finding.advise("new memory is not zeroed: upload or fill it first");
  } else if (written * 4 == memory.size || written * 8 == memory.size) {
    finding.advise("the write ended after {}: was an element count given where bytes are wanted?",
                   counted(written, "byte"));
  }
  finding.extent = {memory.describe(), memory.size, static_cast<int64_t>(written),
                    static_cast<int64_t>(unwritten.end - memory.offset)};
  // A command that is enqueued later can still run first.
  finding.deferral = Deferral{{command.position}, [storage = memory.storage, unwritten](const State&) {
                                return storage->unwritten.first_within(unwritten) != unwritten;
                              }};
  return finding;
}

bool is_written_through_another_argument(const Command& command, const Access& read) {
  return std::ranges::any_of(command.accesses, [&](const Access& other) {
    return other.writes && other.parameter != read.parameter && &other.storage() == &read.storage();
  });
}

void check_kernel_read(const Command& command, const Access& access, Findings& out) {
  const Launch& launch = *command.launch;
  if (!launch.verdict || access.parameter < 0 || is_written_through_another_argument(command, access)) return;
  const proof::ArgumentUse& use = launch.verdict->uses[access.parameter];
  if (use.read_first.bytes.empty()) return;

  const Memory& memory = *access.memory;
  const bool is_image = memory.kind == MemoryKind::image;
  const ByteRange bytes =
      is_image ? memory.bytes() : use.read_first.bytes.intersect({0, memory.size}).shifted(memory.offset);
  const Certainty certainty = is_image ? std::min(use.read_first.certainty, Certainty::some) : use.read_first.certainty;
  const auto unwritten = unwritten_in(access.storage(), Region::of(bytes), certainty, use.first_reads_copy);
  if (!unwritten) return;
  Finding& finding = report_unwritten(command, access, *unwritten, out);
  const std::vector<AccessSite>& sites = launch.program_info().sites;
  if (use.read_first.site < sites.size()) finding.in_kernel(*launch.kernel, sites[use.read_first.site].span);
  finding.in_kernel(*launch.kernel).kernel->evidence = "proof";
}

void on_command(const Command& command, const State& state, Findings& out) {
  if (state.unmodelled.writes) return;
  for (const Access& access : command.accesses) {
    if (access.writes || access.storage().unwritten.empty()) continue;
    if (command.launch) {
      check_kernel_read(command, access, out);
    } else if (command.host_target || command.maps) {
      const auto unwritten = unwritten_in(access.storage(), access.region, access.certainty, true);
      if (unwritten) report_unwritten(command, access, *unwritten, out);
    }
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::uninitialized_read::ranges
