// Tests each floating-point value that is loaded or stored, to find the store where a NaN or an infinity first appears.
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class NonFiniteCheck : public Pass {
 public:
  explicit NonFiniteCheck(const PassContext& context) : Pass(context) { plan_.library.require("non_finite"); }

  bool observes(uint32_t number) const override {
    const AccessSite& site = plan_.site(number);
    return site.type.number == NumberKind::floating && site.space != AddressSpace::private_ &&
           plan_.catalog.site(number).form != SiteForm::image;
  }

  Code on_value(const MemoryAccess& access, const AccessedValue& value, bool is_stored) override {
    if (value.variable.empty() || !observes(access.site)) return "";
    return call_statement("__clv_check_finite",
                          {"__clv", access.slot, is_stored, access.object, access.address,
                           "(__private uchar*)&" + value.variable, value.size, plan_.site(access.site).type.lane_size});
  }
};

}  // namespace

std::unique_ptr<Pass> make_non_finite_pass(const PassContext& context) {
  if (!context.plan.request.deep.non_finite) return nullptr;
  return std::make_unique<NonFiniteCheck>(context);
}

}  // namespace clvet::compiler
