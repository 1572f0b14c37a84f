// Clears what a work-item remembers of its value checks when it starts, and reports that when it ends.
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class ValueReports : public Pass {
 public:
  using Pass::Pass;

  // These are macros, since the kinds that occur are known only once all functions have been rewritten.
  Code at_kernel_entry() override { return "__CLV_BEGIN_VALUES\n"; }
  Code at_kernel_exit() override { return "__CLV_END_VALUES\n"; }

  void finish() override {
    Code begin;
    Code end;
    for (const twin_abi::Kind kind : plan_.kinds_of_value_checks) {
      plan_.library.require("values");
      begin += call_statement("__clv_begin_values", {"__clv", static_cast<uint32_t>(kind)});
      end += call_statement("__clv_end_values", {"__clv", static_cast<uint32_t>(kind), plan_.slot_of_values()});
    }
    plan_.library.add_definition(fill_in("#define __CLV_BEGIN_VALUES $begin\n#define __CLV_END_VALUES $end\n",
                                         {{"begin", begin}, {"end", end}}));
  }
};

}  // namespace

std::unique_ptr<Pass> make_value_reports_pass(const PassContext& context) {
  const DeepChecks& deep = context.plan.request.deep;
  if (!deep.overflow && !deep.index_range && !deep.inner_bounds && !deep.unset_variables) return nullptr;
  return std::make_unique<ValueReports>(context);
}

}  // namespace clvet::compiler
