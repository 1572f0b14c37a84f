#include "checks/device/wording.hpp"
#include "checks/ordering/short_write.hpp"

namespace clvet::checks::uninitialized_read::on_device {
namespace {

void on_observed(const TwinObserved& seen, const State&, Findings& out) {
  if (seen.what.kind != twin_abi::Kind::uninitialized) return;
  const int64_t offset = device::offset_in_object(seen);
  const std::string bytes = fmt::format("bytes [{}, {})", offset, offset + static_cast<int64_t>(seen.what.second));
  Finding& finding =
      out.add("kernel '{}' reads {} where nothing wrote it", *seen.launch.kernel->name, device::object_name(seen));
  device::locate(finding, seen, seen.slot().span, "read of " + bytes);
  device::describe_object(finding, seen).detail("{} are read by {}", bytes, device::work_items_text(seen));
  if (device::is_in_local_memory(seen)) {
    finding.advise("local memory is not zeroed: store to every element that is read, and then call barrier()")
        .follows_from(fmt::format("race {} {}", *seen.launch.kernel->name, device::object_name(seen)))
        .shares_cause(fmt::format("unwritten {} {}", *seen.launch.kernel->name, device::object_name(seen)));
  } else {
    // A proof's finding at the enqueue has the same distinction, so this one then counts as its repeat.
    finding.distinguish(std::to_string(seen.object().index))
        .advise("new memory is not zeroed: fill it first, or make the earlier commands write these bytes too");
    const size_t parameter = seen.object().index;
    const Memory* memory = seen.launch.arguments()[parameter].memory();
    if (memory != nullptr)
      name_short_write(finding, *memory, seen.launch.earlier_writes[parameter],
                       memory->offset + seen.launch.proof_arguments[parameter].excluded + seen.what.first);
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::uninitialized_read::on_device
