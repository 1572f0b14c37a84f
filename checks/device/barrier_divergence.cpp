#include "checks/device/wording.hpp"
#include "layer/model/causes.hpp"

namespace clvet::checks::barrier_divergence {
namespace {

/// Ends the latest detail with where a work-item is, and `rest` after that.
void add_place(Finding& finding, const TwinObserved& seen, uint64_t place, std::string_view rest = {}) {
  if (place >= seen.twin.slots.size()) {
    finding.details.back() += fmt::format("has returned{}", rest);
  } else {
    finding.details.back() += fmt::format("waits in {} at ", seen.twin.slots[place].callee);
    finding.cite(seen.twin.slots[place].span, rest);
  }
}

void on_observed(const TwinObserved& seen, const State&, Findings& out) {
  if (seen.what.kind != twin_abi::Kind::divergence) return;
  const uint64_t leaders = seen.what.first;
  const uint64_t others = seen.what.second;
  const bool waits_elsewhere = leaders != seen.what.slot && leaders < seen.twin.slots.size();
  // The proof has reported this launch already, but it may not have known where the others wait.
  const std::optional<proof::Divergence>& proven = seen.launch.verdict->divergence;
  if (proven && (proven->other_call || !waits_elsewhere)) return;
  Finding& finding = out.add("in kernel '{}', only some work-items of a group reach {}", *seen.launch.kernel->name,
                             seen.slot().callee);
  device::locate(finding, seen, seen.slot().span, "not reached by the whole group");
  if (waits_elsewhere) {
    device::locate(finding, seen, seen.twin.slots[leaders].span, "the others wait here").distinguish("two barriers");
  }
  finding.rank = Rank::cause;
  finding.detail("{} ", device::work_item_text(seen.what.work_item, seen.launch));
  add_place(finding, seen, others, ", while the first work-item of its group ");
  add_place(finding, seen, leaders);
  finding.shares_cause(cause::divergence(*seen.launch.kernel))
      .detail("clvet made the group leave the function; without clvet it may hang or compute wrong results")
      .rule("a barrier or a work-group function must be reached by all work-items of a group, or by none");
  if (leaders == twin_abi::kFunctionEnd || others == twin_abi::kFunctionEnd) {
    finding.advise(
        "keep spare work-items running: guard their memory accesses with 'if', and leave the barrier outside it");
  } else {
    finding.advise("move the barrier out of the branch, or make the loop's trip count the same for the whole group");
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::barrier_divergence
