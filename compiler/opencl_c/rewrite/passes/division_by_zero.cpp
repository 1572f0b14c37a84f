// Reports an integer divisor of zero. The division goes ahead with 1, since on some CPU devices a zero ends the
// process.
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/tree.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class DivisionByZeroCheck : public Pass {
 public:
  using Pass::Pass;

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const auto* division = llvm::dyn_cast_or_null<clang::BinaryOperator>(rewriter_.parents().getParent(&node));
    if (!division || division->getRHS() != &node || !may_divide_by_zero(*division)) return std::nullopt;
    const clang::Expr& divisor = *division->getRHS();
    const Code type = rewriter_.value_type(divisor);
    // The test is a function of its own because the user may have a variable called "any".
    plan_.library.add_definition(
        fill_in("__CLV_INLINE bool __clv_has_zero_$type($type value) { return $reduce(value == ($type)0); }\n",
                {{"type", type}, {"reduce", divisor.getType()->isVectorType() ? "any" : ""}}));
    return rewriter_.replace(divisor, fill_in("({ $type $divisor = $value; "
                                              "if (__clv_unlikely(__clv_has_zero_$type($divisor))) { "
                                              "__clv_report(__clv, $slot, __CLV_KIND_DIVISION_BY_ZERO, 0, 0, 0); "
                                              "$divisor = $divisor == ($type)0 ? ($type)1 : $divisor; } "
                                              "$divisor; })",
                                              {{"type", type},
                                               {"divisor", rewriter_.fresh_name("d")},
                                               {"value", rewriter_.render(&divisor)},
                                               {"slot", plan_.slot_of(*division, rewriter_.context())}}));
  }

 private:
  bool may_divide_by_zero(const clang::BinaryOperator& binary) const {
    const clang::BinaryOperatorKind kind = binary.getOpcode();
    if (kind != clang::BO_Div && kind != clang::BO_Rem && kind != clang::BO_DivAssign && kind != clang::BO_RemAssign)
      return false;
    const clang::Expr* divisor = binary.getRHS();
    if (!divisor->getType()->hasIntegerRepresentation() || !binary.getType()->hasIntegerRepresentation()) return false;
    const clang::ASTContext& context = rewriter_.context();
    if (number_type_name(divisor->getType(), context).empty() || divisor->isEvaluatable(context)) return false;
    // The size of the range is never zero.
    const auto* call = llvm::dyn_cast<clang::CallExpr>(divisor->IgnoreParenCasts());
    const std::string name = call ? callee_name(*call) : "";
    return name != "get_global_size" && name != "get_local_size" && name != "get_num_groups";
  }
};

}  // namespace

std::unique_ptr<Pass> make_division_by_zero_pass(const PassContext& context) {
  if (!context.plan.request.deep.division) return nullptr;
  return std::make_unique<DivisionByZeroCheck>(context);
}

}  // namespace clvet::compiler
