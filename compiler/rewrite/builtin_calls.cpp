// Calls to the built-in functions that touch memory.
#include <fmt/format.h>

#include "compiler/catalog/builtins.hpp"
#include "compiler/catalog/describe.hpp"
#include "compiler/rewrite/function_rewriter.hpp"
#include "compiler/rewrite/tree.hpp"

namespace clvet::compiler {
namespace {

unsigned argument_number(const clang::CallExpr& call, const clang::Expr* argument) {
  return std::find(call.getArgs(), call.getArgs() + call.getNumArgs(), argument) - call.getArgs();
}

std::string call_text(const clang::CallExpr& call, const std::vector<std::string>& arguments) {
  return fmt::format("{}({})", callee_name(call), fmt::join(arguments, ", "));
}

/// For each coordinate, the built-in that gives its extent.
std::vector<const char*> extent_functions(ImageType type) {
  switch (type) {
    case ImageType::d1:
    case ImageType::d1_buffer:
      return {"get_image_width"};
    case ImageType::d1_array:
      return {"get_image_width", "get_image_array_size"};
    case ImageType::d2:
      return {"get_image_width", "get_image_height"};
    case ImageType::d2_array:
      return {"get_image_width", "get_image_height", "get_image_array_size"};
    case ImageType::d3:
      return {"get_image_width", "get_image_height", "get_image_depth"};
    default:
      return {};
  }
}

}  // namespace

// Numbers are held in the type that the call converts them to, so the same overload is chosen.
std::vector<std::string> FunctionRewriter::hold_arguments(const clang::CallExpr& call, std::string& setup) {
  std::vector<std::string> held;
  for (const clang::Expr* argument : call.arguments()) {
    const clang::QualType type = argument->getType();
    if (!type->isPointerType() && number_type_name(type, context_).empty()) {
      held.push_back(render(argument));
      continue;
    }
    held.push_back(fresh("v"));
    setup += fmt::format("{} {} = {}; ", value_type(*pointer_as_written(argument)), held.back(), render(argument));
  }
  return held;
}

FunctionRewriter::Target FunctionRewriter::aim_at_argument(uint32_t site, const std::vector<std::string>& arguments) {
  const SiteNode& node = plan_.catalog.site(site);
  const auto& call = *llvm::cast<clang::CallExpr>(node.expression);
  const AddressSpace space = plan_.site(site).space;
  Target target{.site = site};
  target.pointer = fmt::format("((const volatile {} uchar*){}", space_keyword(space),
                               arguments[argument_number(call, node.pointer)]);
  if (node.form == SiteForm::pointer && node.index) {
    target.pointer += fmt::format(" + {} * {}", arguments[argument_number(call, node.index)], node.stride);
  }
  target.pointer += ")";
  aim(target, object_of(node.pointer), fmt::format("__clv_address({})", target.pointer));
  return target;
}

std::string FunctionRewriter::rewrite_pointer_call(const clang::CallExpr& call, llvm::ArrayRef<uint32_t> sites) {
  std::string setup;
  const std::vector<std::string> arguments = hold_arguments(call, setup);
  const std::string name = callee_name(call);
  const bool moves_lanes = name.starts_with("vload") || name.starts_with("vstore");
  const bool keeps_format = moves_lanes && name.find("half") == std::string::npos;
  const std::string result = call.getType()->isVoidType() ? "" : fresh("v");
  if (!result.empty()) setup += fmt::format("{} {} = 0; ", value_type(call), result);

  std::vector<Target> targets;
  std::vector<std::string> checks;
  std::string following;
  for (const uint32_t site : sites) {
    const Target& target = targets.emplace_back(aim_at_argument(site, arguments));
    setup += target.setup;
    checks.push_back(check(target));
    if (plan_.site(site).reads) following += follow_read(target, keeps_format ? result : "", use_of(call));
    if (plan_.site(site).writes) following += follow_write(target, keeps_format ? arguments[0] : "");
  }
  const std::string assign = result.empty() ? "" : result + " = ";
  std::string code = fmt::format("{}if ({}) {{ {}{}; {}}} ", setup, fmt::join(checks, " && "), assign,
                                 call_text(call, arguments), following);
  const bool has_result_through_pointer = !name.starts_with("atom") && !name.ends_with("_pipe");
  if (plan_.checks_bounds(sites[0]) && has_result_through_pointer)
    code += partial_vector_call(call, targets[0], arguments, assign);
  return fmt::format("({{ {}{}; }})", code, result.empty() ? "(void)0" : result);
}

// The call is made on private memory instead, and the lanes that lie inside the object are moved one by one.
std::string FunctionRewriter::partial_vector_call(const clang::CallExpr& call, const Target& target,
                                                  std::vector<std::string> arguments, const std::string& assign) {
  const SiteNode& node = plan_.catalog.site(target.site);
  const AccessSite& site = plan_.site(target.site);
  const std::string element = number_type_name(node.pointer->getType()->getPointeeType(), context_);
  arguments[argument_number(call, node.pointer)] =
      fmt::format("({} __private {}*)__clv_part", site.writes ? "" : "const", element);
  if (node.index) arguments[argument_number(call, node.index)] = "(size_t)0";
  const std::string made = fmt::format("{}{}; ", assign, call_text(call, arguments));
  const std::string moved = fmt::format("{0}(__clv_part, (volatile {1} uchar*){2}, {3}, {4}, {5}.base, {5}.size); ",
                                        part_helper(site.writes, site.space), space_keyword(site.space), target.pointer,
                                        site.width, site.type.lane_size, target.object);
  return fmt::format("else {{ uchar __clv_part[{}] __attribute__((aligned({}))); {}}} ", llvm::PowerOf2Ceil(site.width),
                     site.alignment, site.writes ? made + moved : moved + made);
}

// A copy that runs out of its object is cut short.
std::string FunctionRewriter::rewrite_copy(const clang::CallExpr& call, llvm::ArrayRef<uint32_t> sites) {
  std::string code;
  std::vector<std::string> arguments = hold_arguments(call, code);
  const std::string wanted = arguments[2];
  const std::string count = arguments[2] = fresh("n");
  const uint64_t element = plan_.catalog.site(sites[0]).stride;
  code += fmt::format("size_t {} = {}; ", count, wanted);

  std::string sides;
  for (const uint32_t site : sites) {
    const Target target = aim_at_argument(site, arguments);
    const std::string stride = plan_.catalog.site(site).index ? arguments[3] : "1";
    code += target.setup;
    if (plan_.checks_bounds(site)) {
      code += fmt::format("{0} = __clv_least({0}, __clv_check_copy(__clv, {1}, {2}, {3}, {4}, {5}, {6}, {7})); ", count,
                          target.slot, target.object, target.address, wanted, element, stride,
                          plan_.site(site).writes ? "__CLV_NO_WRITE" : "__CLV_NO_READ");
    }
    sides += fmt::format(", {}, {}, {} * {}", target.object, target.address, stride, element);
  }
  if (plan_.tracks_copies) {
    const std::string event = event_of_copy(call, code);
    if (plan_.meetings.varying_copies.contains(&call)) {
      code += fmt::format("__clv_compare_copy(__clv, {}, {}{}); ", plan_.slot_of(sites[0]), wanted, sides);
    }
    code += fmt::format("__clv_start_copy(__clv, {}, {}, {}, {}, {}{}); ", plan_.slot_of(sites[0]),
                        plan_.slot_of(sites[1]), event, element, count, sides);
  }
  return fmt::format("({{ {}{}; }})", code, call_text(call, arguments));
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite_image_call(const clang::CallExpr& call, uint32_t site) {
  const SiteNode& node = plan_.catalog.site(site);
  const std::vector<const char*> extents = extent_functions(image_type_of(node.pointer->getType()));
  if (extents.empty()) {
    plan_.add_gap("the access to a multisample image", call, context_);
    return std::nullopt;
  }
  std::string code;
  const std::vector<std::string> arguments = hold_arguments(call, code);
  const std::string& point = arguments[argument_number(call, node.index)];
  const std::string sampler = node.sampler ? object_of(node.sampler) : "";
  const bool is_float = node.index->getType()->hasFloatingRepresentation();

  std::array<std::string, 3> coordinates{"0", "0", "0"};
  std::array<std::string, 3> limits{"1", "1", "1"};
  for (size_t i = 0; i < extents.size(); ++i) {
    // A sampler always clamps the layer of an array.
    if (node.sampler && std::string_view(extents[i]) == "get_image_array_size") continue;
    limits[i] = fmt::format("(uint){}({})", extents[i], arguments[0]);
    coordinates[i] = extents.size() == 1 ? point : fmt::format("{}.s{}", point, i);
    if (is_float) coordinates[i] = fmt::format("__clv_texel_of({}, {}, {})", coordinates[i], limits[i], sampler);
  }
  std::string ok = fmt::format("__clv_check_texel(__clv, {}, {}, {}, {})", plan_.slot_of(site), object_of(node.pointer),
                               fmt::join(coordinates, ", "), fmt::join(limits, ", "));
  if (node.sampler) ok = fmt::format("__clv_sampler_confines({}) || {}", sampler, ok);
  if (call.getType()->isVoidType())
    return fmt::format("({{ {}if ({}) {}; (void)0; }})", code, ok, call_text(call, arguments));
  return fmt::format("({{ {0}{1} {2} = 0; if ({3}) {2} = {4}; {2}; }})", code, value_type(call), fresh("v"), ok,
                     call_text(call, arguments));
}

}  // namespace clvet::compiler
