#include "checks/kernels/launch_wording.hpp"

namespace clvet::checks::kernel_out_of_bounds {
namespace {

// A stray pointer this low is NULL plus an offset.
constexpr uint64_t kNullPage = 65536;

/// Describes the object that an access missed. A pointer to it may reach the bytes [-before, size).
struct Target {
  Wide before = 0;
  Wide size = 0;
  const TypeInfo* element = nullptr;
};

Target target_of(const Launch& launch, ObjectRef object) {
  if (object.kind == ObjectRef::Kind::variable) {
    const Variable& variable = launch.program_info().variables[object.index];
    return {0, variable.size, &variable.element};
  }
  const proof::Argument& argument = launch.proof_arguments[object.index];
  return {argument.before, argument.size, &launch.parameter(object.index).type};
}

bool is_null(const Launch& launch, ObjectRef object) {
  return object.kind == ObjectRef::Kind::parameter && launch.proof_arguments[object.index].size == 0 &&
         launch.arguments()[object.index].memory() == nullptr;
}

/// Returns a dimension in which a range that stopped just short of the witness would make the access proven.
std::optional<uint32_t> dimension_with_surplus(const Launch& launch, const KernelFault& fault) {
  for (uint32_t dimension = 0; dimension < launch.range.dimensions && fault.evidence == Evidence::proof; ++dimension) {
    proof::NDRange trimmed = launch.range;
    trimmed.uniform_groups = false;
    trimmed.global[dimension] = fault.work_item[dimension] - trimmed.offset[dimension];
    if (trimmed.global[dimension] == 0) continue;
    if (!std::ranges::binary_search(prove_over(launch, trimmed)->unproven_sites, fault.site)) return dimension;
  }
  return std::nullopt;
}

bool advise_on_surplus(Finding& finding, const Launch& launch, const KernelFault& fault) {
  const std::optional<uint32_t> dimension = dimension_with_surplus(launch, fault);
  if (!dimension) return false;
  const uint64_t first_bad = fault.work_item[*dimension];
  const uint64_t surplus = launch.range.offset[*dimension] + launch.range.global[*dimension] - first_bad;
  if (surplus == 1) return false;
  if (launch.range.local_given && surplus < launch.range.local[*dimension]) {
    finding.advise("the range is rounded up to whole groups; add 'if (get_global_id({}) >= {}) return;'", *dimension,
                   first_bad);
  } else {
    finding.advise(
        "only ids below {} in dimension {} stay inside; launch fewer work-items, guard the access, or make '{}' larger",
        first_bad, *dimension, object_name(launch, fault.object));
  }
  return true;
}

/// When each work-group has its own copy of the memory, a smaller range is no help, but smaller groups may be.
bool advise_on_group_size(Finding& finding, const Launch& launch, const KernelFault& fault) {
  for (uint32_t dimension = 0; dimension < launch.range.dimensions && launch.range.local_given; ++dimension) {
    proof::NDRange smaller = launch.range;
    smaller.uniform_groups = false;
    smaller.local[dimension] = (fault.work_item[dimension] - smaller.offset[dimension]) % smaller.local[dimension];
    if (smaller.local[dimension] == 0 || smaller.local[dimension] + 1 == launch.range.local[dimension]) continue;
    if (std::ranges::binary_search(prove_over(launch, smaller)->unproven_sites, fault.site)) continue;
    finding.advise("'{}' has room for a local size of {} in dimension {}, not {}; change one of the two",
                   object_name(launch, fault.object), smaller.local[dimension], dimension,
                   launch.range.local[dimension]);
    return true;
  }
  return false;
}

bool is_local(const Launch& launch, ObjectRef object) {
  const bool is_argument = object.kind == ObjectRef::Kind::parameter;
  const AddressSpace space =
      is_argument ? launch.parameter(object.index).space : launch.program_info().variables[object.index].space;
  return space == AddressSpace::local;
}

bool advise_on_layout(Finding& finding, const Launch& launch, const KernelFault& fault, const Target& target) {
  const AccessSite& access = launch.access(fault.site);
  const TypeInfo& element = *target.element;
  const Wide lane = access.type.lane_size;
  const Wide reach = fault.reach.value_or(0);
  const bool is_argument = fault.object.kind == ObjectRef::Kind::parameter;
  if ((access.builtin == "vload4" || access.builtin == "vstore4") && reach == target.size + lane &&
      target.size % (3 * lane) == 0) {
    finding.advise("{} moves four elements; for points packed in threes, use {}3", access.builtin,
                   std::string_view(access.builtin).substr(0, access.builtin.size() - 1));
  } else if (is_argument && element.name.ends_with('3') && element.size == 4 * element.lane_size && element.size != 0 &&
             (reach + element.size - 1) / element.size * element.lane_size * 3 == target.size) {
    finding.advise(
        "a {} takes the room of four elements, {} bytes; allocate that much for each, or use vload3 and vstore3",
        element.name, element.size);
  } else if (is_argument && element.size > 1 && reach > 0 && (reach + element.size - 1) / element.size == target.size) {
    finding.advise("{} is the number of elements, but sizes are given in bytes: {} * sizeof({}) is {}", target.size,
                   target.size, element.name, target.size * element.size);
  } else if (is_argument && element.number == NumberKind::other && element.size > 1 &&
             target.size % element.size != 0) {
    finding.advise("a {} takes {} bytes on the device, which does not divide {}; compare its padding with the host's",
                   element.name, element.size, target.size);
  } else {
    return false;
  }
  return true;
}

void advise_on_overrun(Finding& finding, const Launch& launch, const KernelFault& fault, const Target& target) {
  if (advise_on_layout(finding, launch, fault, target)) return;
  const auto advise_on_range = is_local(launch, fault.object) ? advise_on_group_size : advise_on_surplus;
  if (advise_on_range(finding, launch, fault)) return;
  const bool by_one = fault.offset == target.size && fault.width == target.element->size && fault.width != 0 &&
                      (fault.evidence == Evidence::device || fault.reach == target.size + fault.width);
  if (by_one) {
    finding.advise("index {} is one past the last element; look for '<=' in place of '<', or a neighbour at the edge",
                   target.size / fault.width);
  }
}

void report_stray_pointer(const Launch& launch, const KernelFault& fault, const State& state, Findings& found,
                          const char* verb) {
  const auto address = static_cast<uint64_t>(fault.offset);
  const auto* pointer = reinterpret_cast<const void*>(address);
  const Memory* live = state.find_svm_or_its_end(pointer);
  const Memory* freed = live == nullptr ? state.find_freed_svm(pointer) : nullptr;
  std::string where = address < kNullPage ? "through a NULL pointer" : "through a pointer that leads to no object";
  if (live != nullptr) where = "outside the SVM allocation that its pointer came from";
  if (freed != nullptr) where = freed->describe() + " after it was freed";

  Finding& finding = found.add("kernel '{}' {} {}", *launch.kernel->name, verb, where);
  locate(finding, launch, launch.access(fault.site).span, describe_access(launch, fault), fault.evidence);
  if (const Memory* near = live != nullptr ? live : freed) describe_address(finding, address, *near);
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
  finding.detail("{} makes a {}", access.builtin, describe_access(launch, fault));
  describe_witness(finding, launch, fault);
  finding.rule("coordinates must lie inside the image, unless it is read through a sampler that clamps or repeats");
  if (!advise_on_surplus(finding, launch, fault) && access.reads) {
    finding.advise("to read beyond the edge on purpose, use a sampler with CLK_ADDRESS_CLAMP_TO_EDGE");
  }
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
  return {object_name(launch, fault.object), static_cast<uint64_t>(target.before + target.size),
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
  const bool too_early = fault.offset < -target.before;
  const Wide end = Wide{fault.offset} + fault.width;
  const std::string& name = object_name(launch, fault.object);
  const std::string where = null ? fmt::format("through '{}', which is NULL", name)
                            : too_early
                                ? fmt::format("{} bytes before the start of '{}'", -target.before - fault.offset, name)
                                : fmt::format("{} bytes past the end of '{}'", end - target.size, name);
  Finding& finding = found.add("kernel '{}' {} {}", *launch.kernel->name, verb, where);
  locate(finding, launch, access.span, describe_access(launch, fault), fault.evidence);
  describe_object(finding, launch, fault.object);

  std::string extent = "the access is a " + describe_access(launch, fault);
  if (!access.builtin.empty()) extent += " by " + access.builtin;
  if (fault.width > 1 && fault.width == target.element->size && fault.offset % Wide{fault.width} == 0) {
    extent += fmt::format(", which is index {}", fault.offset / Wide{fault.width});
  }
  if (fault.reach > end) extent += fmt::format("; this launch needs {} bytes", *fault.reach);
  finding.detail("{}", extent);
  describe_witness(finding, launch, fault);
  finding.rule("an access must lie wholly inside the object its pointer came from");
  if (null) {
    finding.advise("pass a buffer for '{}', or make the kernel test the pointer first", name);
    return;
  }
  finding.extent = extent_of(launch, fault, target);
  if (!too_early) advise_on_overrun(finding, launch, fault, target);
}

void report_canary(const CanaryChanged& changed, const State&, Findings& found) {
  const Kernel& kernel = *changed.launch.kernel;
  const KernelArgument& given = changed.launch.arguments()[changed.argument];
  const Memory& memory = *given.memory();
  const std::string argument = kernel.describe_argument(changed.argument);
  const bool too_early = changed.begin < 0;
  Finding& finding =
      found.add("kernel '{}' writes {}{} bytes {} of {}", *kernel.name, changed.may_reach_further ? "at least " : "",
                too_early ? -changed.begin : changed.end - static_cast<int64_t>(memory.size),
                too_early ? "before the start" : "past the end", argument);
  finding.at(changed.launch.call_stack)
      .in_kernel(kernel)
      .see("argument set", given.call_stack)
      .about(memory)
      .detail("{} is {}: {} bytes", argument, memory.describe(), memory.size)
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
