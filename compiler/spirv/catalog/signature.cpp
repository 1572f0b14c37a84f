#include "compiler/spirv/catalog/signature.hpp"

#include <fmt/core.h>

#include "common/kernel/sampler_bits.hpp"
#include "compiler/spirv/catalog/function_facts.hpp"

namespace clvet::compiler::spirv {
namespace {

// These number the operands of OpTypeImage.
enum ImageOperand : size_t { kDimensions = 1, kArrayed = 3, kMultisampled = 4, kAccess = 7 };

void describe_type_of(const Module& module, const Types& types, const Instruction& declared, Parameter& parameter) {
  const Type& type = types[declared.type];
  const Instruction& declaration = module[declared.type];
  parameter.type = types.describe(declared.type);
  if (module.is_passed_by_value(declared.result)) {
    parameter.type = types.describe(type.element);
  } else if (type.kind == Type::Kind::pointer) {
    parameter.kind = ParameterKind::pointer;
    parameter.space = Types::space_of(type);
    parameter.type = types.describe(type.element);
    parameter.type.alignment =
        module.decoration(declared.result, spv::Decoration::Alignment).value_or(parameter.type.alignment);
    parameter.type.alignment = std::max(parameter.type.alignment, 1U);
    // A translator guesses what a pointer points to from its uses, so no check may rest on that.
    parameter.type.number = NumberKind::other;
  } else if (declaration.op == Code::OpTypeImage || declaration.op == Code::OpTypePipe) {
    const bool is_image = declaration.op == Code::OpTypeImage;
    parameter.kind = is_image ? ParameterKind::image : ParameterKind::pipe;
    parameter.space = AddressSpace::global;
    parameter.image = is_image ? image_type_of(module, declared.type) : ImageType::none;
    parameter.access = static_cast<ImageAccess>(std::min(declaration[is_image ? size_t{kAccess} : 0], 2U));
  } else if (declaration.op == Code::OpTypeSampler || declaration.op == Code::OpTypeQueue) {
    parameter.kind = declaration.op == Code::OpTypeSampler ? ParameterKind::sampler : ParameterKind::queue;
  }
  if (parameter.kind == ParameterKind::value && parameter.type.size == 0) {
    throw BadModule("has a parameter whose size clvet does not know");
  }
}

/// Code that is not optimised starts by storing each parameter in a variable, and only that has a name.
Id home_of(const Module& module, const Types& types, const Function& function, const Instruction& parameter) {
  for (const Instruction& each : function.body) {
    if (each.op != Code::OpStore) continue;
    const StaticPlace place = static_place_of(module, types, each[0]);
    const bool fills_it = types.of(place.root).element == parameter.type ||
                          types[types.of(place.root).element].kind == Type::Kind::pointer;
    if (each[1] == parameter.result) return module.is(place.root, Code::OpVariable) && fills_it ? place.root : each[1];
  }
  return parameter.result;
}

}  // namespace

std::string shown_name(const DebugInfo& debug, Id id) {
  // DPC++ names a parameter after the variable that the kernel captures.
  constexpr std::string_view kCaptured = "_arg_";
  const std::string name = debug.name_of(id);
  return name.starts_with(kCaptured) ? name.substr(kCaptured.size()) : name;
}

ImageType image_type_of(const Module& module, Id image) {
  const Instruction& type = module.is(image, Code::OpTypeSampledImage) ? module[module[image][0]] : module[image];
  const bool is_arrayed = type[kArrayed] != 0;
  if (type[kMultisampled] != 0) return ImageType::other;
  switch (static_cast<spv::Dim>(type[kDimensions])) {
    case spv::Dim::Dim1D:
      return is_arrayed ? ImageType::d1_array : ImageType::d1;
    case spv::Dim::Dim2D:
      return is_arrayed ? ImageType::d2_array : ImageType::d2;
    case spv::Dim::Dim3D:
      return ImageType::d3;
    case spv::Dim::Buffer:
      return ImageType::d1_buffer;
    default:
      return ImageType::other;
  }
}

uint32_t checked_coordinates(ImageType type, bool is_sampled) {
  if (type == ImageType::other) return 0;
  const bool has_layers = type == ImageType::d1_array || type == ImageType::d2_array;
  const uint32_t spatial = type == ImageType::d3 ? 3 : type == ImageType::d2 || type == ImageType::d2_array ? 2 : 1;
  return spatial + (has_layers && !is_sampled ? 1 : 0);
}

// SPIR-V lists the addressing modes in the order of OpenCL C.
uint32_t sampler_bits_of(const Instruction& sampler) {
  using namespace sampler_bits;
  const uint32_t addressing = sampler[0] * kAddressClampToEdge & kAddressMask;
  return addressing | (sampler[1] != 0 ? kNormalizedCoordinates : 0) |
         (sampler[2] != 0 ? kFilterLinear : kFilterNearest);
}

KernelInfo describe_signature(const Module& module, const Types& types, DebugInfo& debug,
                              const Instruction& entry_point, const Function& function) {
  KernelInfo info{.name = entry_point.text(2)};
  for (const Instruction* declared : function.parameters) {
    const Id named =
        debug.name_of(declared->result).empty() ? home_of(module, types, function, *declared) : declared->result;
    Parameter parameter{.name = shown_name(debug, named), .span = debug.span_of(debug.declaration_of(named))};
    if (parameter.name.empty()) parameter.name = fmt::format("arg{}", info.parameters.size());
    describe_type_of(module, types, *declared, parameter);
    const bool is_pointer = parameter.kind == ParameterKind::pointer;
    parameter.declaration = fmt::format("{} {}{}", parameter.type.name, is_pointer ? "*" : "", parameter.name);
    info.parameters.push_back(std::move(parameter));
  }
  for (const Instruction& mode : module.globals()) {
    if (mode.op == Code::OpName || mode.op == Code::OpDecorate) break;
    if (mode.op == Code::OpExecutionMode && mode[0] == entry_point[1] &&
        mode[1] == static_cast<uint32_t>(spv::ExecutionMode::LocalSize)) {
      info.required_group_size = {mode[2], mode[3], mode[4]};
    }
  }
  return info;
}

}  // namespace clvet::compiler::spirv
