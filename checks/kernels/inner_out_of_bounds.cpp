#include "checks/kernels/launch_wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::inner_out_of_bounds {
namespace {

Finding& report(const Launch& launch, const proof::InnerOverrun& overrun, Evidence evidence, Findings& found) {
  const AccessSite& access = launch.access(overrun.site);
  Finding& finding =
      found.add("kernel '{}' {} element {} of '{}', which has {}", *launch.kernel->name,
                access.writes ? "writes" : "reads", overrun.index, overrun.array, counted(overrun.length, "element"));
  locate(finding, launch, access.span, fmt::format("the index is {}", overrun.index), evidence);
  describe_object(finding, launch, overrun.object);
  return finding.detail("by {}", describe_work_item(launch, overrun.work_item))
      .detail("the access lands on what lies {} '{}' in the same object", overrun.index < 0 ? "before" : "after",
              overrun.array)
      .advise("keep this index within [0, {}], or declare a longer array", overrun.length - 1);
}

void on_command(const Command& command, const State&, Findings& found) {
  if (!has_verdict(command)) return;
  const Launch& launch = *command.launch;
  for (const proof::InnerOverrun& overrun : launch.verdict->inner_overruns) {
    if (!is_first_at_site(launch, overrun.site, found)) continue;
    require_used_value(report(launch, overrun, Evidence::proof, found), launch, overrun.site);
  }
}

void on_observed(const TwinObserved& seen, const State&, Findings& found) {
  if (seen.what.kind != twin_abi::Kind::inner_overrun) return;
  const ValueCheck& check = seen.value_check();
  if (std::ranges::count(seen.launch.verdict->inner_overruns, check.site, &proof::InnerOverrun::site) != 0) return;
  const proof::InnerOverrun overrun{.site = check.site,
                                    .object = object_at(seen.launch, check.site),
                                    .array = check.subject,
                                    .length = check.length,
                                    .index = static_cast<int64_t>(seen.what.first),
                                    .work_item = seen.what.work_item};
  report(seen.launch, overrun, Evidence::device, found);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_command);
  listener.on(on_observed);
}

}  // namespace clvet::checks::inner_out_of_bounds
