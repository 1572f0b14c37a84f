#include "checks/device/wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::async_copy_unwaited {
namespace {

void report_never_waited(const TwinObserved& seen, Findings& out) {
  const AccessSite& copy = device::site_at(seen, seen.what.slot);
  Finding& finding = out.add("kernel '{}' ends without waiting for its {} into {}", *seen.launch.kernel->name,
                             copy.builtin, device::object_name(seen));
  device::locate(finding, seen, copy.span, "still pending when the work-group ends");
  device::describe_object(finding, seen)
      .detail("the group of {} copies {} to offset {}", device::work_item_text(seen.what.work_item, seen.launch),
              counted(seen.what.second, "byte"), device::offset_in_object(seen))
      .rule("a kernel must wait for all its async copies before it ends")
      .advise("keep the event that the copy returns, and pass it to wait_group_events");
}

void report_touched(const TwinObserved& seen, Findings& out) {
  const AccessSite& access = device::site_at(seen, seen.what.slot);
  const AccessSite& copy = device::site_at(seen, seen.what.second);
  Finding& finding = out.add("kernel '{}' touches {} while an {} is still using it", *seen.launch.kernel->name,
                             device::object_name(seen), copy.builtin);
  device::locate(finding, seen, access.span,
                 fmt::format("{} of byte {}", device::access_noun(access), device::offset_in_object(seen)));
  device::locate(finding, seen, copy.span, "not waited for yet");
  device::describe_object(finding, seen)
      .detail("by {}, at byte {}", device::work_item_text(seen.what.work_item, seen.launch),
              device::offset_in_object(seen))
      .rule("until wait_group_events returns, a copy's target must not be touched and its source must not be written")
      .advise("call wait_group_events on the copy's event first; a barrier does not wait for a copy");
}

void report_differing(const TwinObserved& seen, Findings& out) {
  const AccessSite& copy = device::site_at(seen, seen.what.slot);
  Finding& finding = out.add("in kernel '{}', the work-items of a group pass different arguments to {}",
                             *seen.launch.kernel->name, copy.builtin);
  device::locate(finding, seen, copy.span, "one copy for the whole group")
      .detail("the arguments of {} are not those of the first work-item of its group",
              device::work_item_text(seen.what.work_item, seen.launch))
      .rule("all work-items of a group must call an async copy with the same arguments")
      .advise("compute the addresses from get_group_id, not from get_global_id or get_local_id");
}

void report_foreign_event(const TwinObserved& seen, Findings& out) {
  Finding& finding = out.add("kernel '{}' waits for an event that no async copy returned", *seen.launch.kernel->name);
  device::locate(finding, seen, seen.slot().span, fmt::format("event {} of this list", seen.what.first))
      .as(Severity::warning)
      .detail("by {}", device::work_item_text(seen.what.work_item, seen.launch))
      .rule("wait_group_events takes the events that async copies have returned")
      .advise("assign the result of each copy to its event, and count only the events that were assigned");
}

void report_differing_events(const TwinObserved& seen, Findings& out) {
  Finding& finding = out.add("in kernel '{}', the work-items of a group pass different events to wait_group_events",
                             *seen.launch.kernel->name);
  device::locate(finding, seen, seen.slot().span, "one wait for the whole group")
      .as(Severity::warning)
      .detail("the events of {} are not those of the first work-item of its group",
              device::work_item_text(seen.what.work_item, seen.launch))
      .rule("all work-items of a group must call wait_group_events with the same events")
      .advise("choose the events, and their number, by a value that the whole group shares");
}

void on_observed(const TwinObserved& seen, const State&, Findings& out) {
  if (seen.what.kind == twin_abi::Kind::copy_never_waited) report_never_waited(seen, out);
  if (seen.what.kind == twin_abi::Kind::copy_range_touched) report_touched(seen, out);
  if (seen.what.kind == twin_abi::Kind::copy_arguments_differ) report_differing(seen, out);
  if (seen.what.kind == twin_abi::Kind::event_not_returned) report_foreign_event(seen, out);
  if (seen.what.kind == twin_abi::Kind::events_differ) report_differing_events(seen, out);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::async_copy_unwaited
