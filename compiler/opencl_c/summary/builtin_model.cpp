#include "compiler/opencl_c/summary/builtin_model.hpp"

#include <algorithm>
#include <array>

#include "common/kernel/sampler_bits.hpp"
#include "compiler/algebra/functions.hpp"
#include "compiler/opencl_c/analysis/race_roles.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"

namespace clvet::compiler {
namespace {

struct WorkItemFunction {
  std::string_view name;
  Op op;
  NodeId beyond;  // what it gives for a dimension above the third
};

constexpr std::array kWorkItemFunctions{
    WorkItemFunction{"get_global_id", Op::global_id, Graph::kFalse},
    WorkItemFunction{"get_local_id", Op::local_id, Graph::kFalse},
    WorkItemFunction{"get_group_id", Op::group_id, Graph::kFalse},
    WorkItemFunction{"get_global_offset", Op::global_offset, Graph::kFalse},
    WorkItemFunction{"get_global_size", Op::global_size, Graph::kTrue},
    WorkItemFunction{"get_local_size", Op::local_size, Graph::kTrue},
    WorkItemFunction{"get_enqueued_local_size", Op::enqueued_local_size, Graph::kTrue},
    WorkItemFunction{"get_num_groups", Op::group_count, Graph::kTrue},
};

constexpr Wide kNormalizedOrLinear = sampler_bits::kNormalizedCoordinates | sampler_bits::kFilterLinear;

/// Says how many coordinates place a pixel within one layer, or 0 for images that are not modelled.
uint32_t spatial_dimensions(ImageType type) {
  if (type == ImageType::d3) return 3;
  if (type == ImageType::d2 || type == ImageType::d2_array) return 2;
  return type == ImageType::other ? 0 : 1;
}

bool has_layers(ImageType type) { return type == ImageType::d1_array || type == ImageType::d2_array; }

}  // namespace

Value BuiltinModel::evaluate_builtin(const clang::CallExpr& call, std::span<const Operand> arguments) {
  for (const uint32_t site : catalog_.sites_of(&call)) record_builtin(catalog_.site(site), call, arguments);
  const std::string name = builtin_name(call);
  if (name == "__builtin_assume" || name == "__builtin_unreachable") {
    throw CannotSummarise("it lets the compiler assume what may be false");
  }
  const Shape type = types_.shape(call.getType());
  std::optional<Value> value;
  if (name.starts_with("get_image_") && !arguments.empty()) {
    value = image_query(name, call, arguments[0]);
  } else if (name.starts_with("get_")) {
    value = numbers_.build(type, [&](uint32_t) { return work_item_function(name, arguments); });
  } else if (name == "__builtin_expect" || name == "__builtin_assume_aligned") {
    value = arguments[0].value;
  } else {
    value = numbers_.builtin(name, arguments, type);
  }
  Value result = memory_.as_type(value.value_or(Value()), call.getType());
  if (name.starts_with("vload")) recorder_.note_contents(&call, result);
  if (name.starts_with("vstore")) recorder_.note_contents(&call, arguments[0].value);
  return result;
}

void BuiltinModel::record_builtin(const SiteNode& site, const clang::CallExpr& call,
                                  std::span<const Operand> arguments) {
  const auto argument = [&](const clang::Expr* expression) -> const Operand* {
    for (unsigned i = 0; i < call.getNumArgs(); ++i) {
      if (call.getArg(i) == expression) return &arguments[i];
    }
    return nullptr;
  };
  const Operand* index = argument(site.index);
  if (site.form == SiteForm::image) return record_image(site, *argument(site.pointer), argument(site.sampler), *index);

  const AccessSite& described = catalog_.program().sites[site.number];
  Place place = memory_.pointee(argument(site.pointer)->value);
  if (site.form == SiteForm::copy) {
    const NodeId count = numbers_.index(*argument(site.count));
    const NodeId apart = index ? numbers_.index(*index) : Graph::kTrue;
    const NodeId last = graph_.binary(Op::multiply, graph_.binary(Op::subtract, count, Graph::kTrue), apart);
    const NodeId width =
        graph_.binary(Op::multiply, graph_.binary(Op::add, last, Graph::kTrue), graph_.constant(site.stride));
    SummaryAccess& access = recorder_.record(site.number, place, width);
    access.guard = graph_.both(access.guard, graph_.nonzero(count));
    access.only_copies = access.reads;
    access.is_sparse = apart != Graph::kTrue;
    return;
  }
  if (index) place = memory_.advance(place, numbers_.index(*index), site.stride);
  if (described.width == 0) throw CannotSummarise("it hands a built-in memory of unknown size");
  SummaryAccess& access = recorder_.record(site.number, place, graph_.constant(described.width));
  access.has_narrow_scope = described.atomic && !surely_spans_groups(call);
  if (described.writes) memory_.store(place, described.width, {}, described.space);
}

void BuiltinModel::record_image(const SiteNode& site, const Operand& image, const Operand* sampler,
                                const Operand& coordinates) {
  const ImageType type = image_type_of(site.pointer->getType());
  SummaryAccess& access = recorder_.record(site.number, memory_.pointee(image.value), kNoNode);
  access.float_coordinates = coordinates.shape.is_floating();
  if (sampler) access.sampler = numbers_.number(*sampler);

  // A sampler clamps the layer whatever its addressing mode.
  const uint32_t count = spatial_dimensions(type) + (has_layers(type) && !sampler ? 1 : 0);
  for (uint32_t axis = 0; axis < count; ++axis) {
    NodeId coordinate = numbers_.number(coordinates, axis);
    if (coordinate == kNoNode) coordinate = graph_.opaque(kLong);
    if (sampler) {
      const NodeId is_scaled =
          graph_.nonzero(graph_.binary(Op::bit_and, access.sampler, graph_.constant(kNormalizedOrLinear)));
      coordinate = graph_.select(is_scaled, graph_.opaque(kLong), coordinate);
    }
    access.coordinates[axis] = coordinate;
  }
}

NodeId BuiltinModel::work_item_function(std::string_view name, std::span<const Operand> arguments) {
  if (name == "get_work_dim") return graph_.leaf(Op::dimensions, {32, false}, 0);
  if (name == "get_global_linear_id") return linear_id(graph_, Op::global_id, types_.size_type());
  if (name == "get_local_linear_id") return linear_id(graph_, Op::local_id, types_.size_type());
  const auto* function = std::ranges::find(kWorkItemFunctions, name, &WorkItemFunction::name);
  if (function == kWorkItemFunctions.end() || arguments.size() != 1) return kNoNode;
  const NodeId asked = numbers_.index(arguments[0]);
  NodeId result = function->beyond;
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const NodeId is_this = graph_.equal(asked, graph_.constant(dimension));
    result = graph_.select(is_this, graph_.leaf(function->op, types_.size_type(), dimension), result);
  }
  return result;
}

std::optional<Value> BuiltinModel::image_query(std::string_view name, const clang::CallExpr& call,
                                               const Operand& image) {
  const std::optional<Wide> object = graph_.known(memory_.pointee(image.value).object);
  const uint32_t spatial = spatial_dimensions(image_type_of(call.getArg(0)->getType()));
  if (!object || memory_.object(*object).target != SummaryAccess::Target::image || spatial == 0) return std::nullopt;
  const auto extent = [&](uint32_t axis) {
    return graph_.leaf(Op::image_extent, {32, true}, memory_.object(*object).index, axis);
  };
  return numbers_.build(types_.shape(call.getType()), [&](uint32_t lane) {
    if (name == "get_image_dim") return lane < spatial ? extent(lane) : Graph::kFalse;
    if (name == "get_image_width") return extent(0);
    if (name == "get_image_height") return extent(1);
    if (name == "get_image_depth") return extent(2);
    return name == "get_image_array_size" ? extent(spatial) : kNoNode;
  });
}

}  // namespace clvet::compiler
