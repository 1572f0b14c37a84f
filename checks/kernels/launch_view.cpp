#include "checks/kernels/launch_view.hpp"

namespace clvet::checks {
namespace {

std::string room_for(uint64_t size, const TypeInfo& element) {
  if (element.size <= 1) return fmt::format("{} bytes", size);
  return fmt::format("{} bytes, room for {} {}", size, size / element.size, element.name);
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

LaunchView::LaunchView(const Command& command)
    : kernel(*command.launch->kernel),
      model(*command.launch->target->model),
      range(command.launch->range),
      given(kernel.arguments),
      arguments(command.launch->arguments),
      verdict(*command.launch->verdict),
      call_stack(command.call_stack),
      on_device(false) {}

LaunchView::LaunchView(const twin::PastLaunch& past)
    : kernel(*past.kernel),
      model(*past.model),
      range(past.range),
      given(past.given),
      arguments(past.arguments),
      verdict(*past.verdict),
      call_stack(past.call_stack),
      on_device(true) {}

bool LaunchView::is_image(ObjectRef object) const {
  return object.kind == ObjectRef::Kind::parameter && parameter(object.index).kind == ParameterKind::image;
}

const std::string& LaunchView::name_of(ObjectRef object) const {
  return object.kind == ObjectRef::Kind::parameter ? parameter(object.index).name
                                                   : model.program->variables[object.index].name;
}

Finding& LaunchView::locate(Finding& finding, const SourceSpan& span, std::string label) const {
  finding.at(call_stack).in_kernel(kernel, span, std::move(label));
  finding.kernel->evidence = on_device ? "device" : "proof";
  return finding;
}

void LaunchView::describe(Finding& finding, ObjectRef object) const {
  if (object.kind == ObjectRef::Kind::unknown) return;
  finding.distinguish(name_of(object));
  if (object.kind == ObjectRef::Kind::variable) {
    const Variable& variable = model.program->variables[object.index];
    finding.detail("'{}' is a {} variable, declared on line {}: {}", variable.name, space_name(variable.space),
                   variable.span.line, room_for(variable.size, variable.element));
    return;
  }

  const proof::Argument& argument = arguments[object.index];
  const Parameter& declared = parameter(object.index);
  const Memory* memory = given[object.index].memory();
  const std::string who = fmt::format("'{}' (argument {})", declared.name, object.index);
  finding.see("argument set", given[object.index].call_stack);
  if (memory != nullptr) finding.about(*memory);
  if (given[object.index].kind == KernelArgument::Kind::local) {
    finding.detail("{} is __local memory: {}", who, room_for(argument.size, declared.type));
  } else if (memory == nullptr) {
    finding.detail("{} is {}", who, argument.extent_known ? "NULL" : "memory that clvet did not see allocated");
  } else if (is_image(object)) {
    const std::span extent = std::span(argument.image_extent).first(coordinate_count(declared.image));
    finding.detail("{} is {}: {} pixels of {}, {}; {} bytes", who, memory->describe(), fmt::join(extent, " x "),
                   describe_constant("cl_channel_order", memory->image.format.image_channel_order),
                   describe_constant("cl_channel_type", memory->image.format.image_channel_data_type), memory->size);
  } else if (argument.before != 0) {
    finding.detail("{} points {} bytes into {} of {} bytes, which leaves {}", who, argument.before, memory->describe(),
                   memory->size, room_for(argument.size, declared.type));
  } else if (memory->kind == MemoryKind::sub_buffer) {
    finding.detail("{} is {}, at offset {} of {}: {}", who, memory->describe(), memory->offset,
                   memory->source()->describe(), room_for(argument.size, declared.type));
  } else {
    finding.detail("{} is {}: {}", who, memory->describe(), room_for(argument.size, declared.type));
  }
}

std::string LaunchView::describe_work_item(const std::array<uint64_t, 3>& id) const {
  const auto text = [&](const std::array<uint64_t, 3>& numbers) {
    return tuple_text(std::span(numbers).first(range.dimensions));
  };
  std::string described = fmt::format("work-item {} of a global size of {}", text(id), text(range.global));
  if (range.offset != std::array<uint64_t, 3>{}) described += " from offset " + text(range.offset);
  if (range.local_given) described += " in groups of " + text(range.local);
  return described;
}

void LaunchView::blame(Finding& finding, const proof::Fault& fault) const {
  std::string others;
  if (fault.count)
    others = *fault.count == 1 ? "; no other does it" : fmt::format("; {} work-items do it", *fault.count);
  finding.detail("by {}{}", describe_work_item(fault.work_item), others);
}

std::string LaunchView::describe_access(const proof::Fault& fault) const {
  const char* direction = direction_of(access(fault.site));
  if (is_image(fault.object)) {
    const size_t count = coordinate_count(parameter(fault.object.index).image);
    return fmt::format("{} of pixel {}", direction, tuple_text(std::span(fault.coordinates).first(count)));
  }
  if (fault.width == 0) return direction;
  if (fault.object.kind == ObjectRef::Kind::unknown) {
    return fmt::format("{}-byte {} at address {:#x}", fault.width, direction, static_cast<uint64_t>(fault.offset));
  }
  return fmt::format("{}-byte {} of bytes [{}, {})", fault.width, direction, fault.offset,
                     Wide{fault.offset} + fault.width);
}

std::shared_ptr<const proof::Verdict> LaunchView::prove_over(const proof::NDRange& other) const {
  return model.prover.prove(other, arguments);
}

void describe_address(Finding& finding, uint64_t address, const Memory& allocation) {
  finding.about(allocation)
      .detail("the address is {} bytes into {}, which has {} bytes", address - to_word(allocation.handle),
              allocation.describe(), allocation.size);
}

}  // namespace clvet::checks
