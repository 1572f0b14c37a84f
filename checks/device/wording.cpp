#include "checks/device/wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::device {

std::string work_item_text(const WorkItem& id, const Launch& launch) {
  if (launch.range.dimensions == 1) return fmt::format("work-item {}", id[0]);
  return fmt::format("work-item ({})", fmt::join(id.begin(), id.begin() + launch.range.dimensions, ", "));
}

std::string work_items_text(const TwinObserved& seen) {
  const std::string lowest = work_item_text(seen.what.work_item, seen.launch);
  return seen.what.work_items > 1 ? fmt::format("{}, the lowest of {}", lowest, seen.what.work_items) : lowest;
}

std::string object_name(const Launch& launch, ObjectRef object) {
  if (object.kind == ObjectRef::Kind::parameter) return "'" + launch.info().parameters[object.index].name + "'";
  if (object.kind == ObjectRef::Kind::variable) return "'" + launch.program_info().variables[object.index].name + "'";
  return "memory";
}

bool is_in_local_memory(const Launch& launch, ObjectRef object) {
  if (object.kind == ObjectRef::Kind::variable)
    return launch.program_info().variables[object.index].space != AddressSpace::global;
  return object.kind != ObjectRef::Kind::parameter ||
         launch.info().parameters[object.index].space == AddressSpace::local;
}

int64_t offset_in_object(const TwinObserved& seen) {
  const ObjectRef object = seen.object();
  const Wide first = object.kind == ObjectRef::Kind::parameter ? seen.launch.proof_arguments[object.index].first() : 0;
  return static_cast<int64_t>(seen.what.first + first);
}

const char* access_noun(const AccessSite& site) {
  if (site.atomic) return site.writes ? "atomic update" : "atomic read";
  if (site.reads && site.writes) return "update";
  return site.writes ? "write" : "read";
}

const AccessSite& site_at(const TwinObserved& seen, uint32_t slot) {
  return seen.launch.program_info().sites.at(seen.twin.slots.at(slot).site);
}

Finding& locate(Finding& finding, const TwinObserved& seen, const SourceSpan& span, std::string label) {
  finding.at(seen.launch.call_stack).in_launch(seen.launch).in_kernel(*seen.launch.kernel, span, std::move(label));
  finding.kernel->evidence = "device";
  return finding;
}

Finding& describe_object(Finding& finding, const Launch& launch, ObjectRef object) {
  if (object.kind == ObjectRef::Kind::unknown) return finding;
  if (object.kind == ObjectRef::Kind::variable) {
    const Variable& variable = launch.program_info().variables[object.index];
    const char* space = variable.space == AddressSpace::local ? "local" : "global";
    return finding.detail("'{}' is {} of {} memory, declared at ", variable.name, counted(variable.size, "byte"), space)
        .cite(variable.span);
  }
  const KernelArgument& given = launch.arguments()[object.index];
  const std::string argument = launch.kernel->describe_argument(object.index);
  finding.see("argument set", given.call_stack);
  if (given.memory() == nullptr)
    return finding.detail("{} is {} of local memory", argument, counted(given.size, "byte"));
  return finding.detail("{} is {}: {}", argument, given.memory()->describe(), counted(given.memory()->size, "byte"))
      .about(*given.memory());
}

}  // namespace clvet::checks::device
