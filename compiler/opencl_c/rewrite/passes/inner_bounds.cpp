// Checks each index into a member array, or into one dimension of several. The access itself is left as it is.
#include <llvm/ADT/DenseMap.h>

#include "compiler/opencl_c/analysis/used_lanes.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class InnerBoundsCheck : public Pass {
 public:
  explicit InnerBoundsCheck(const PassContext& context) : Pass(context) {
    const UsedLanes used(plan_.catalog, plan_.functions);
    for (const uint32_t site : plan_.info.sites) {
      const clang::Expr* lvalue = plan_.catalog.site(site).expression;
      const auto subscripts = inner_subscripts_of(lvalue);
      if (subscripts.empty() || (!plan_.site(site).writes && used.surely_of(*lvalue) == 0)) continue;
      for (const InnerSubscript& inner : subscripts)
        checks_[inner.index] = {.subject = inner.array, .site = site, .length = inner.length};
    }
  }

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const auto found = checks_.find(&node);
    if (found == checks_.end()) return std::nullopt;
    const auto& index = llvm::cast<clang::Expr>(node);
    if (index.isEvaluatable(rewriter_.context())) return std::nullopt;
    const ValueCheck& check = found->second;
    const Code start = plan_.reported_value_check(twin_abi::Kind::inner_overrun, index, rewriter_.context(), check);
    return rewriter_.replace(index, call_to(outlining_.name_at(index, range_check()),
                                            {start, "(" + rewriter_.render(&index) + ")", 0, check.length - 1}));
  }

 private:
  llvm::DenseMap<const clang::Stmt*, ValueCheck> checks_;  // by index
};

}  // namespace

std::unique_ptr<Pass> make_inner_bounds_pass(const PassContext& context) {
  if (!context.plan.request.deep.inner_bounds) return nullptr;
  return std::make_unique<InnerBoundsCheck>(context);
}

}  // namespace clvet::compiler
