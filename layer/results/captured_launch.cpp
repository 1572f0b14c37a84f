#include "layer/results/captured_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "layer/model/memory_flags.hpp"
#include "layer/results/readback.hpp"
#include "layer/results/typed_ranges.hpp"
#include "layer/runtime/call_frame.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::results {
namespace {

using stored::CapturedArgument;
using stored::CapturedObject;

stored::CapturedUnit captured_unit(const TranslationUnit& unit) {
  stored::CapturedUnit captured{
      .source = unit.source, .options = unit.options, .working_directory = unit.working_directory};
  for (const EmbeddedHeader& header : unit.headers) captured.headers.push_back({header.name, header.source});
  for (const SearchedFile& file : unit.files.value_or(std::vector<SearchedFile>())) {
    if (file.exists()) captured.files.push_back({file.path, file.contents});
  }
  captured.il = unit.il;
  for (const auto& [id, value] : unit.specializations) captured.specializations.push_back({id, value});
  return captured;
}

std::string describe_program(const Command& command, stored::Capture& capture) {
  const ProgramBuild* build = command.launch->kernel->program().build_for(*command.queue->device);
  if (build == nullptr || !build->sources) return "clvet has not seen the source of its program";
  if (build->sources->depends_on_disk()) return "clvet could not tell which headers its program includes";
  capture.launch.link_options = build->sources->link_options;
  for (const TranslationUnit& unit : build->sources->units) {
    const stored::CapturedUnit& captured = capture.units.emplace_back(captured_unit(unit));
    uint64_t size = captured.source.size() + captured.il.size();
    for (const auto* texts : {&captured.headers, &captured.files}) {
      for (const stored::NamedText& text : *texts) size += text.text.size();
    }
    if (size > stored::kMostCapturedText || captured.headers.size() + captured.files.size() > stored::kLongestList) {
      return fmt::format("its source is larger than {} MiB", stored::kMostCapturedText >> 20);
    }
  }
  return {};
}

CapturedObject::Kind captured_kind(MemoryKind kind) {
  if (kind == MemoryKind::sub_buffer) return CapturedObject::Kind::sub_buffer;
  if (kind == MemoryKind::image) return CapturedObject::Kind::image;
  return kind == MemoryKind::svm ? CapturedObject::Kind::svm : CapturedObject::Kind::buffer;
}

/// Returns its number, after adding it and what it was made from.
uint64_t add_object(const Memory& memory, stored::Capture& capture, std::vector<const Memory*>& objects) {
  if (const auto found = std::ranges::find(objects, &memory); found != objects.end()) {
    return found - objects.begin() + 1;
  }
  CapturedObject object{.kind = captured_kind(memory.kind),
                        .flags = memory.flags & (kKernelAccessFlags | kSvmFlags | CL_MEM_USE_HOST_PTR),
                        .size = memory.size,
                        .misalignment = to_word(memory.host_pointer) % stored::kHostAlignment};
  if (const Memory* source = memory.source(); source != nullptr && source->storage == memory.storage) {
    object.parent = add_object(*source, capture, objects);
    object.offset = memory.offset - source->offset;
  }
  if (memory.kind == MemoryKind::image) {
    const ImageShape& image = memory.image;
    object.image_type = image.type;
    object.channel_order = image.format.image_channel_order;
    object.channel_type = image.format.image_channel_data_type;
    object.pixel_size = image.element_size;
    object.extent.assign(image.extent.begin(), image.extent.end());
    object.row_pitch = image.row_pitch;
  }
  capture.objects.push_back(std::move(object));
  objects.push_back(&memory);
  return objects.size();
}

/// Returns what the argument is, if that cannot be captured.
std::string_view describe_argument(const KernelArgument& given, CapturedArgument& argument, stored::Capture& capture,
                                   std::vector<const Memory*>& objects) {
  using Kind = KernelArgument::Kind;
  if (const Memory* memory = given.memory()) {
    if (memory->kind == MemoryKind::pipe) return "is a pipe";
    if (memory->image.mipmapped) return "is an image with mipmaps";
    if (memory->destroyed) return "has been released";
    argument.kind = CapturedArgument::Kind::memory;
    argument.object = add_object(*memory, capture, objects);
    if (given.kind == Kind::svm) argument.offset = to_word(given.svm_pointer) - memory->address();
  } else if (given.kind == Kind::object && given.object->type == ObjectType::sampler) {
    const auto& sampler = static_cast<const Sampler&>(*given.object);
    argument.kind = CapturedArgument::Kind::sampler;
    argument.normalized = sampler.normalized;
    argument.addressing = sampler.addressing;
    argument.filter = sampler.filter;
  } else if (given.kind == Kind::null || (given.kind == Kind::svm && given.svm_pointer == nullptr)) {
    argument.kind = CapturedArgument::Kind::null;
  } else if (given.kind == Kind::local) {
    argument.kind = CapturedArgument::Kind::local;
    argument.local_size = given.size;
  } else if (given.kind == Kind::value) {
    argument.value = given.bytes;
  } else if (given.kind == Kind::svm) {
    return "points to memory that is not an SVM allocation";
  } else {
    return given.kind == Kind::unset ? "is not set" : "is a device queue, or was set by an extension";
  }
  return {};
}

}  // namespace

std::string describe_for_capture(const Command& command, stored::Capture& capture,
                                 std::vector<const Memory*>& objects) {
  const Launch& launch = *command.launch;
  const GivenRange& range = launch.given;
  const auto list = [&](const std::optional<GivenRange::Sizes>& sizes) {
    return std::vector<uint64_t>(range.entries(sizes).begin(), range.entries(sizes).end());
  };
  capture.launch = {.kernel = launch.kernel->symbol,
                    .number = launch.number,
                    .device = command.queue->device->limits.name,
                    .mode = std::string(name_of(settings().mode)),
                    .global = list(range.global),
                    .local = list(range.local),
                    .offset = list(range.offset),
                    .has_atomics = has_atomics(launch)};
  if (!range.global || range.dimensions < 1 || range.dimensions > 3) return "it has no range";
  const KernelBindings& bindings = *launch.bindings;
  if (launch.with_embedded) return "an argument that is passed by value holds pointers";
  if (!bindings.declared_pointers().empty() || bindings.declared_system_svm) {
    return "its kernel is set up to follow pointers that are stored in memory";
  }
  for (size_t index = 0; index < launch.arguments().size(); ++index) {
    const Parameter* parameter = launch.kernel->parameter(index);
    CapturedArgument argument{parameter != nullptr ? parameter->name : ""};
    const std::string_view obstacle = describe_argument(launch.arguments()[index], argument, capture, objects);
    if (!obstacle.empty()) return fmt::format("{} {}", launch.kernel->describe_argument(index), obstacle);
    capture.launch.arguments.push_back(std::move(argument));
  }
  return describe_program(command, capture);
}

}  // namespace clvet::results
