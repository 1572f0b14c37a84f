// Checks the coordinates of each unproven image access against the image's extent.
#include <array>

#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/rewrite/passes/access_lowering.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

/// Names, for each coordinate, the built-in that gives its extent.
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

class ImageBoundsCheck : public Pass {
 public:
  using Pass::Pass;

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
    const llvm::ArrayRef<uint32_t> sites = call ? plan_.catalog.sites_of(call) : llvm::ArrayRef<uint32_t>();
    if (sites.empty() || !plan_.checks_bounds(sites[0])) return std::nullopt;
    const SiteNode& site = plan_.catalog.site(sites[0]);
    if (site.form != SiteForm::image) return std::nullopt;
    const std::vector<const char*> extents = extent_functions(image_type_of(site.pointer->getType()));
    if (extents.empty()) {
      plan_.skip_access("the access to a multisample image", *call, rewriter_.context());
      return std::nullopt;
    }

    Code code;
    const std::vector<Code> arguments = evaluate_arguments(rewriter_, *call, code);
    const Code check = texel_check(site, extents, arguments[0], arguments[argument_number(*call, site.index)]);
    const Code guard = plan_.request.performs_bad_accesses ? check + "; " : "if (" + check + ") ";
    const Code access = call_with(*call, arguments) + "; ";
    if (call->getType()->isVoidType())
      return rewriter_.replace(*call, statement_expression(code + guard + access, "(void)0"));
    const Code result = rewriter_.fresh_name("v");
    code += declaration(rewriter_.value_type(*call), result, "0") + guard + result + " = " + access;
    return rewriter_.replace(*call, statement_expression(code, result));
  }

 private:
  Code texel_check(const SiteNode& site, const std::vector<const char*>& extents, const Code& image,
                   const Code& point) {
    const Code sampler = site.sampler ? provenance_.object_of(site.sampler) : "";
    const bool is_float = site.index->getType()->hasFloatingRepresentation();
    std::array<Code, 3> coordinates{"0", "0", "0"};
    std::array<Code, 3> limits{"1", "1", "1"};
    for (size_t i = 0; i < extents.size(); ++i) {
      // A sampler always clamps the layer of an array.
      if (site.sampler && std::string_view(extents[i]) == "get_image_array_size") continue;
      limits[i] = "(uint)" + call_to(extents[i], {image});
      coordinates[i] = extents.size() == 1 ? point : point + ".s" + std::to_string(i);
      if (is_float) coordinates[i] = call_to("__clv_texel_of", {coordinates[i], limits[i], sampler});
    }
    const Code inside =
        call_to("__clv_check_texel", {"__clv", plan_.slot_of(site.number), provenance_.object_of(site.pointer),
                                      coordinates[0], coordinates[1], coordinates[2], limits[0], limits[1], limits[2]});
    return site.sampler ? call_to("__clv_sampler_confines", {sampler}) + " || " + inside : inside;
  }
};

}  // namespace

std::unique_ptr<Pass> make_image_bounds_pass(const PassContext& context) {
  return std::make_unique<ImageBoundsCheck>(context);
}

}  // namespace clvet::compiler
