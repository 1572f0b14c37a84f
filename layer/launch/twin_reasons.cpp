#include "layer/launch/twin_reasons.hpp"

#include "layer/model/state.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::launch {
namespace {

constexpr unsigned kMostVerdictsExplained = 32;
constexpr size_t kMostSitesExplained = 8;

/// Says for each node whether it is computed from a value that the summary does not follow.
std::vector<bool> opaque_nodes(const AccessSummary& summary) {
  std::vector<bool> is_opaque;
  for (const Node& node : summary.nodes) {
    const auto is_known_opaque = [&](NodeId operand) { return operand != kNoNode && is_opaque[operand]; };
    is_opaque.push_back(node.op == Op::opaque || std::ranges::any_of(node.operands, is_known_opaque));
  }
  return is_opaque;
}

std::string reason_of_site(const Launch& launch, uint32_t site, const std::vector<bool>& is_opaque) {
  if (std::ranges::count(launch.verdict->faults, site, &proof::Fault::site) > 0) return "it is a bad access";
  std::string reason = "the prover found neither a proof nor a work-item that goes wrong";
  for (const SummaryAccess& access : launch.info().summary.accesses) {
    if (access.site != site) continue;
    if (access.target == SummaryAccess::Target::unknown)
      return "its pointer is loaded from memory or made from an integer";
    if (access.index_source != kNoSite) {
      const SourceSpan& load = launch.access(access.index_source).span;
      const std::string text = load.line_text.empty() ? "memory" : load.line_text.substr(load.column - 1, load.length);
      return fmt::format("its index is loaded from {}, and nothing confines it", text);
    }
    const NodeId address = access.offset != kNoNode ? access.offset : access.coordinates[0];
    if (address != kNoNode && is_opaque[address]) {
      reason = "its index depends on a value that proofs do not follow, such as a float or the result of an atomic";
    } else if (is_opaque[access.guard]) {
      reason = "whether it happens, or how often, depends on data";
    } else if (!launch.range.local_given && launch.access(site).space == AddressSpace::local) {
      reason = "it may depend on the local size, which is NULL";
    }
  }
  return reason;
}

/// Names the first object that the proof leaves to the shadows, if there is one.
std::string open_sharing(const Launch& launch) {
  const auto name_of_first = [&](const proof::OpenObjects& open) {
    const ObjectRef object = open.listed.front();
    const bool is_variable = object.kind == ObjectRef::Kind::variable;
    return is_variable ? launch.program_info().variables[object.index].name : launch.parameter(object.index).name;
  };
  const proof::Verdict& verdict = *launch.verdict;
  if (!verdict.contested.listed.empty())
    return fmt::format(", such as races on '{}'", name_of_first(verdict.contested));
  if (verdict.read_before_written.listed.empty()) return "";
  return fmt::format(", such as reads of '{}' before it is written", name_of_first(verdict.read_before_written));
}

std::string reason_of_whole(const Launch& launch) {
  if (!settings().proofs) return "proofs are off";
  if (const std::string& failure = launch.info().summary.failure; !failure.empty())
    return "it has no summary, since " + failure;
  if (launch.verdict->divergence) return "its work-items diverge at a barrier";
  return launch.proven() ? "its bounds are proven, and deep mode checks more than bounds" + open_sharing(launch) : "";
}

}  // namespace

void note_twin_reasons(const Launch& launch) {
  KernelTally& tally = *launch.kernel->tally;
  const void* verdict = launch.verdict.get();
  if (tally.explained_verdicts >= kMostVerdictsExplained || tally.explained_verdict.exchange(verdict) == verdict)
    return;
  ++tally.explained_verdicts;
  if (std::string reason = reason_of_whole(launch); !reason.empty()) return add_twin_reason(tally, {std::move(reason)});

  ProgramText program;
  {
    const LockedState state;
    program = ProgramText(launch.kernel->program());
  }
  const std::vector<bool> is_opaque = opaque_nodes(launch.info().summary);
  const std::span sites(launch.verdict->unproven_sites);
  for (const uint32_t site : sites.first(std::min(sites.size(), kMostSitesExplained))) {
    add_twin_reason(tally, {reason_of_site(launch, site, is_opaque), program, launch.access(site).span});
  }
}

}  // namespace clvet::launch
