#include "checks/kernels/launch_wording.hpp"

#include <set>
#include <tuple>

#include "checks/wording.hpp"
#include "common/base/text.hpp"
#include "prover/search/plan.hpp"

namespace clvet::checks {
namespace {

std::string room_for(uint64_t size, const TypeInfo& element) {
  if (element.size <= 1) return counted(size, "byte");
  return fmt::format("{}, room for {} {}", counted(size, "byte"), size / element.size, element.name);
}

size_t coordinate_count(ImageType type) {
  if (type == ImageType::d1 || type == ImageType::d1_buffer) return 1;
  return type == ImageType::d2 || type == ImageType::d1_array ? 2 : 3;
}

const char* space_name(AddressSpace space) {
  constexpr std::array kNames{"private", "__global", "__constant", "__local", "generic"};
  return kNames[static_cast<size_t>(space)];
}

const char* direction_of(const AccessSite& access) {
  return !access.writes ? "read" : access.reads ? "update" : "write";
}

}  // namespace

bool is_image(const Launch& launch, ObjectRef object) {
  return object.kind == ObjectRef::Kind::parameter && launch.parameter(object.index).kind == ParameterKind::image;
}

const std::string& object_name(const Launch& launch, ObjectRef object) {
  return object.kind == ObjectRef::Kind::parameter ? launch.parameter(object.index).name
                                                   : launch.program_info().variables[object.index].name;
}

Finding& locate(Finding& finding, const Launch& launch, const SourceSpan& span, std::string label, Evidence evidence) {
  finding.at(launch.call_stack).in_launch(launch).in_kernel(*launch.kernel, span, std::move(label));
  if (!span.instruction.empty()) {
    finding.detail("the instruction is {} of the module; compile it with -g to get the line", span.instruction)
        .distinguish(span.instruction);
  }
  finding.kernel->evidence = evidence == Evidence::device ? "device" : "proof";
  return finding;
}

void describe_object(Finding& finding, const Launch& launch, ObjectRef object) {
  if (object.kind == ObjectRef::Kind::unknown) return;
  finding.distinguish(object_name(launch, object));
  if (object.kind == ObjectRef::Kind::variable) {
    const Variable& variable = launch.program_info().variables[object.index];
    finding.detail("'{}' is a {} variable, declared at ", variable.name, space_name(variable.space))
        .cite(variable.span, ": " + room_for(variable.size, variable.element));
    return;
  }

  const proof::Argument& argument = launch.proof_arguments[object.index];
  const Parameter& declared = launch.parameter(object.index);
  const Memory* memory = launch.arguments()[object.index].memory();
  const std::string who = declared.embedding ? launch.kernel->describe_argument(object.index)
                                             : fmt::format("'{}' (argument {})", declared.name, object.index);
  finding.see("argument set", launch.arguments()[object.index].call_stack);
  if (memory != nullptr) finding.about(*memory);
  if (launch.arguments()[object.index].kind == KernelArgument::Kind::local) {
    finding.detail("{} is __local memory: {}", who, room_for(argument.size, declared.type));
  } else if (memory == nullptr) {
    finding.detail("{} is {}", who, argument.extent_known ? "NULL" : "memory that clvet did not see allocated");
  } else if (is_image(launch, object)) {
    const std::span extent = std::span(argument.image_extent).first(coordinate_count(declared.image));
    finding.detail("{} is {}: {} pixels of {}, {}; {}", who, memory->describe(), fmt::join(extent, " x "),
                   describe_constant("cl_channel_order", memory->image.format.image_channel_order),
                   describe_constant("cl_channel_type", memory->image.format.image_channel_data_type),
                   counted(memory->size, "byte"));
  } else if (const Limit* limit = launch.limit(object.index)) {
    finding.detail("{} is {}: {}", who, memory->describe(), counted(memory->size, "byte"));
    if (argument.before != 0) finding.detail("the pointer lies {} into it", counted(argument.before, "byte"));
    describe_limit(finding, *limit);
  } else if (argument.before != 0) {
    finding.detail("{} points {} into {} of {}, which leaves {}", who, counted(argument.before, "byte"),
                   memory->describe(), counted(memory->size, "byte"), room_for(argument.size, declared.type));
  } else if (memory->kind == MemoryKind::sub_buffer) {
    finding.detail("{} is {}, at offset {} of {}: {}", who, memory->describe(), memory->offset,
                   memory->source()->describe(), room_for(argument.size, declared.type));
  } else {
    finding.detail("{} is {}: {}", who, memory->describe(), room_for(argument.size, declared.type));
  }
}

void describe_limit(Finding& finding, const Limit& limit) {
  finding
      .detail("the program has limited kernels to its {}, with clvet_limit or by taking it from a pool",
              bytes_text(limit.bytes))
      .see("limit declared", limit.call_stack, "clvet_limit");
}

std::string describe_work_item(const Launch& launch, const WorkItem& id) {
  const proof::NDRange& range = launch.range;
  const auto text = [&](const std::array<uint64_t, 3>& numbers) {
    return tuple_text(std::span(numbers).first(range.dimensions));
  };
  std::string described = fmt::format("work-item {} of a global size of {}", text(id), text(range.global));
  if (range.offset != std::array<uint64_t, 3>{}) described += " from offset " + text(range.offset);
  if (const auto group_size = launch.group_size()) described += " in groups of " + text(*group_size);
  return described;
}

void describe_witness(Finding& finding, const Launch& launch, const proof::Fault& fault) {
  std::string others;
  if (fault.count)
    others = *fault.count == 1 ? "; no other does it" : fmt::format("; {} work-items do it", *fault.count);
  finding.detail("by {}{}", describe_work_item(launch, fault.work_item), others);
}

std::string describe_access(const Launch& launch, const proof::Fault& fault) {
  const char* direction = direction_of(launch.access(fault.site));
  if (is_image(launch, fault.object)) {
    const size_t count = coordinate_count(launch.parameter(fault.object.index).image);
    return fmt::format("{} of pixel {}", direction, tuple_text(std::span(fault.coordinates).first(count)));
  }
  if (fault.width == 0) return direction;
  if (fault.object.kind == ObjectRef::Kind::unknown) {
    return fmt::format("{}-byte {} at address {:#x}", fault.width, direction, static_cast<uint64_t>(fault.offset));
  }
  return fmt::format("{}-byte {} of bytes [{}, {})", fault.width, direction, fault.offset,
                     Wide{fault.offset} + fault.width);
}

std::string integer_type_name(IntType type) {
  const char* name = type.bits == 8 ? "char" : type.bits == 16 ? "short" : type.bits == 32 ? "int" : "long";
  return fmt::format("{}{}", type.is_signed ? "" : "u", name);
}

std::string describe_calculation(Op op, const std::array<Wide, 2>& operands) {
  const auto [a, b] = operands;
  if (op == Op::convert) return fmt::format("{}", a);
  const char symbol = op == Op::add ? '+' : op == Op::subtract ? '-' : '*';
  return fmt::format("{} {} {} = {}", a, symbol, b, compute(op, a, b).value_or(0));
}

void describe_address(Finding& finding, uint64_t address, const Memory& allocation) {
  finding.about(allocation)
      .detail("the address is {} into {}, which has {}", counted(address - allocation.address(), "byte"),
              allocation.describe(), counted(allocation.size, "byte"));
}

ObjectRef object_at(const Launch& launch, uint32_t site) {
  const std::vector<SummaryAccess>& accesses = launch.info().summary.accesses;
  const auto access = std::ranges::find(accesses, site, &SummaryAccess::site);
  const bool is_known = access != accesses.end() && access->target != SummaryAccess::Target::unknown;
  return is_known ? proof::object_reached_by(*access) : ObjectRef();
}

bool is_first_at_site(const Launch& launch, uint32_t site, const Findings& found) {
  struct AskedSites {
    std::set<std::tuple<const CheckInfo*, StackId, uint32_t, uint32_t>> keys;
  };
  const CallStack place = launch.call_stack;
  return launch.kernel->attached.get<AskedSites>().keys.emplace(found.check, place.id, place.region, site).second;
}

void require_used_value(Finding& finding, const Launch& launch, uint32_t site) {
  if (launch.access(site).writes) return;
  finding.is_tentative = true;
  finding.investigate = [site](Finding& open) {
    open.is_tentative = std::ranges::count(open.launch->model().explanation()->discardable_sites, site) != 0;
  };
}

}  // namespace clvet::checks
