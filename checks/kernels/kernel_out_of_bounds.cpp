#include "checks/kernels/launch_wording.hpp"
#include "checks/kernels/overrun_cause.hpp"
#include "checks/wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::kernel_out_of_bounds {
namespace {

// A stray pointer this low is NULL plus an offset.
constexpr uint64_t kNullPage = 65536;

constexpr std::string_view kByLimit = ", by the bound that the program declared";

/// Describes the object that an access missed. A pointer to it may reach the bytes [first, end).
struct Target {
  Wide first = 0;
  Wide end = 0;
  const TypeInfo* element = nullptr;
  Wide before = 0;  // The pointer lies this far into the object.
  bool is_limited = false;
};

Target target_of(const Launch& launch, ObjectRef object) {
  if (object.kind == ObjectRef::Kind::variable) {
    const Variable& variable = launch.program_info().variables[object.index];
    return {0, variable.size, &variable.element};
  }
  const proof::Argument& argument = launch.proof_arguments[object.index];
  const Wide before = argument.before;
  const Limit* limit = launch.limit(object.index);
  const ByteRange allowed = limit != nullptr ? limit->bytes : ByteRange::sized(0, argument.before + argument.size);
  return {allowed.begin - before, allowed.end - before, &launch.parameter(object.index).type, before, limit != nullptr};
}

bool is_null(const Launch& launch, ObjectRef object) {
  return object.kind == ObjectRef::Kind::parameter && launch.proof_arguments[object.index].size == 0 &&
         launch.arguments()[object.index].memory() == nullptr;
}

void report_stray_pointer(const Launch& launch, const KernelFault& fault, const State& state, Findings& found,
                          const char* verb) {
  const auto address = static_cast<uint64_t>(fault.offset);
  const auto* pointer = reinterpret_cast<const void*>(address);
  const Memory* live = state.find_by_address_or_its_end(pointer);
  const Memory* freed = live == nullptr ? state.find_freed_svm(pointer) : nullptr;
  std::string where = address < kNullPage ? "through a NULL pointer" : "through a pointer that leads to no object";
  if (live != nullptr) {
    where = fmt::format("outside the {} that its pointer came from", live->label.noun);
  }
  const std::optional<Limit> limit = live != nullptr ? limit_of(*live) : std::nullopt;
  if (limit) where += kByLimit;
  if (freed != nullptr) where = freed->describe() + " after it was freed";

  Finding& finding = found.add("kernel '{}' {} {}", *launch.kernel->name, verb, where);
  locate(finding, launch, launch.access(fault.site).span, describe_access(launch, fault), fault.evidence);
  if (const Memory* near = live != nullptr ? live : freed) describe_address(finding, address, *near);
  if (limit) describe_limit(finding, *limit);
  if (freed != nullptr) finding.see("freed", freed->released);
  describe_witness(finding, launch, fault);
  finding.rule("an access must lie wholly inside the object its pointer came from");
}

void report_image(const Launch& launch, const KernelFault& fault, Findings& found, const char* verb) {
  const AccessSite& access = launch.access(fault.site);
  Finding& finding =
      found.add("kernel '{}' {} outside the image '{}'", *launch.kernel->name, verb, object_name(launch, fault.object));
  locate(finding, launch, access.span, describe_access(launch, fault), fault.evidence);
  describe_object(finding, launch, fault.object);
  finding.detail("{} makes {}", access.builtin, with_article(describe_access(launch, fault)));
  describe_witness(finding, launch, fault);
  finding.rule(
      "coordinates must lie inside the image, unless it is read through a sampler that clamps "
      "(CLK_ADDRESS_CLAMP_TO_EDGE) or repeats");
  trace_overrun(finding, fault);
}

/// Returns the bytes that the whole launch touches if they are known, and otherwise those of the one access.
Extent extent_of(const Launch& launch, const KernelFault& fault, const Target& target) {
  Wide begin = fault.offset + target.before;
  const Wide end = std::max(begin + fault.width, fault.reach ? *fault.reach + target.before : begin);
  if (fault.reach && fault.object.kind == ObjectRef::Kind::parameter) {
    const proof::ArgumentUse& use = launch.verdict->uses[fault.object.index];
    const proof::Footprint& inside = launch.access(fault.site).writes ? use.written : use.read;
    if (inside.certainty >= Certainty::some) begin = std::min<Wide>(begin, inside.bytes.begin);
  }
  return {object_name(launch, fault.object), static_cast<uint64_t>(target.before + target.end),
          static_cast<int64_t>(begin), static_cast<int64_t>(std::min<Wide>(end, INT64_MAX))};
}

void report(const Launch& launch, const KernelFault& fault, const State& state, Findings& found) {
  if (fault.kind != proof::FaultKind::out_of_bounds) return;
  const AccessSite& access = launch.access(fault.site);
  const char* verb = access.writes ? "writes" : "reads";
  if (fault.object.kind == ObjectRef::Kind::unknown) return report_stray_pointer(launch, fault, state, found, verb);
  if (is_image(launch, fault.object)) return report_image(launch, fault, found, verb);

  const Target target = target_of(launch, fault.object);
  const bool null = is_null(launch, fault.object);
  const bool too_early = fault.offset < target.first;
  const Wide end = Wide{fault.offset} + fault.width;
  const std::string& name = object_name(launch, fault.object);
  const std::string where =
      null        ? fmt::format("through '{}', which is NULL", name)
      : too_early ? fmt::format("{} before the start of '{}'", counted(target.first - fault.offset, "byte"), name)
                  : fmt::format("{} past the end of '{}'", counted(end - target.end, "byte"), name);
  Finding& finding =
      found.add("kernel '{}' {} {}{}", *launch.kernel->name, verb, where, target.is_limited ? kByLimit : "");
  locate(finding, launch, access.span, describe_access(launch, fault), fault.evidence);
  describe_object(finding, launch, fault.object);

  std::string extent = "the access is " + with_article(describe_access(launch, fault));
  if (!access.builtin.empty()) extent += " by " + access.builtin;
  if (fault.width > 1 && fault.width == target.element->size && fault.offset % Wide{fault.width} == 0) {
    extent += fmt::format(", which is index {}", fault.offset / Wide{fault.width});
  }
  if (fault.reach > end) extent += fmt::format("; this launch needs {}", counted(*fault.reach, "byte"));
  finding.detail("{}", extent);
  describe_witness(finding, launch, fault);
  finding.rule("an access must lie wholly inside the object its pointer came from");
  if (null) {
    finding.advise("pass a buffer for '{}', or make the kernel test the pointer first", name)
        .shares_cause(fmt::format("null {} {}", *launch.kernel->name, name));
    return;
  }
  finding.extent = extent_of(launch, fault, target);
  trace_overrun(finding, fault);
}

void report_canary(const CanaryChanged& changed, const State&, Findings& found) {
  const Kernel& kernel = *changed.launch.kernel;
  const KernelArgument& given = changed.launch.arguments()[changed.argument];
  const Memory& memory = *given.memory();
  const std::string argument = kernel.describe_argument(changed.argument);
  const bool too_early = changed.begin < 0;
  Finding& finding =
      found.add("kernel '{}' writes {}{} {} of {}", *kernel.name, changed.may_reach_further ? "at least " : "",
                counted(too_early ? -changed.begin : changed.end - static_cast<int64_t>(memory.size), "byte"),
                too_early ? "before the start" : "past the end", argument);
  finding.at(changed.launch.call_stack)
      .in_launch(changed.launch)
      .in_kernel(kernel)
      .see("argument set", given.call_stack)
      .about(memory)
      .detail("{} is {}: {}", argument, memory.describe(), counted(memory.size, "byte"))
      .detail("the kernel changed bytes [{}, {}) of a padded copy; without its source, the line is not known",
              changed.begin, changed.end)
      .rule("an access must lie wholly inside the object its pointer came from")
      .distinguish(fmt::format("{} {}", changed.argument, too_early));
  finding.kernel->evidence = "device";
  finding.extent = Extent{memory.describe(), memory.size, changed.begin, changed.end};
}

}  // namespace

void listen(Listener& listener) {
  listen_for_faults<report>(listener);
  listener.on(report_canary);
}

}  // namespace clvet::checks::kernel_out_of_bounds
