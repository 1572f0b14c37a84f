#include "checks/kernels/launch_wording.hpp"
#include "prover/linear/linear.hpp"

namespace clvet::checks::row_overrun {
namespace {

void report(const Launch& launch, const proof::RowOverrun& overrun, Findings& found) {
  const AccessSite& access = launch.access(overrun.site);
  const std::string& name = object_name(launch, overrun.object);
  const char* part = overrun.is_plane ? "plane" : "row";
  const bool is_before = overrun.column < 0;
  const auto width = static_cast<int64_t>(access.type.size);
  const bool in_elements = width != 0 && overrun.pitch % width == 0;
  const int64_t unit = in_elements ? width : 1;
  const char* noun = in_elements ? "element" : "byte";
  const Wide place = proof::floor_divide(overrun.column, unit);

  Finding& finding =
      found.add("kernel '{}' {} '{}' {} of a {}", *launch.kernel->name, access.writes ? "writes" : "reads", name,
                is_before ? "before the start" : "past the end", part);
  locate(finding, launch, access.span, fmt::format("{} {} of a {} of {}", noun, place, part, overrun.pitch / unit));
  describe_object(finding, launch, overrun.object);
  finding
      .detail("each {} has {} {}s, and the index picks {} {}, which lies in {} {}", part, overrun.pitch / unit, noun,
              noun, place, is_before ? "an earlier" : "a later", part)
      .detail("by {}", describe_work_item(launch, overrun.work_item))
      .shares_cause(fmt::format("row {} {}", *launch.kernel->name, part))
      .advise("guard or clamp each coordinate by itself, and check that the pitch is the size of a {}", part);
  require_used_value(finding, launch, overrun.site);
}

void on_command(const Command& command, const State&, Findings& found) {
  // Where the launch also leaves its buffers, that error has the same cause.
  if (!has_verdict(command) || !command.launch->verdict->faults.empty()) return;
  for (const proof::RowOverrun& overrun : command.launch->verdict->row_overruns) {
    if (is_first_at_site(*command.launch, overrun.site, found)) report(*command.launch, overrun, found);
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::row_overrun
