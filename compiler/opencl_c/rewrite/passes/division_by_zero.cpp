// Reports an integer divisor of zero in a lane whose result is used. Every lane goes ahead with 1 in place of a zero,
// since on some CPU devices a zero ends the process.
#include <fmt/format.h>

#include <optional>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/analysis/used_lanes.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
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
    const Code value = rewriter_.render(&divisor);
    const Code variable = rewriter_.fresh_name("d");
    const Code code = declaration(type, variable, value) + report_zero(*division, variable);
    return rewriter_.replace(divisor,
                             statement_expression(code, fill_in("($type)($divisor == ($type)0 ? ($type)1 : $divisor)",
                                                                {{"type", type}, {"divisor", variable}})));
  }

 private:
  Code report_zero(const clang::BinaryOperator& division, const Code& divisor) {
    if (!used_lanes_) used_lanes_.emplace(plan_.catalog, plan_.functions);
    const LaneMask used = used_lanes_->of(division);
    if (used == 0) return "";
    Code has_zero = divisor + " == 0";
    if (const auto* vector = division.getRHS()->getType()->getAs<clang::VectorType>()) {
      has_zero = "0";
      for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
        if ((used >> lane & 1) != 0) has_zero += fmt::format(" | ({}.s{:x} == 0)", divisor, lane);
      }
    }
    return fill_in("if (__clv_unlikely($has_zero)) __clv_report(__clv, $slot, __CLV_KIND_DIVISION_BY_ZERO, 0, 0, 0); ",
                   {{"has_zero", has_zero}, {"slot", plan_.slot_of(division, rewriter_.context())}});
  }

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

  std::optional<UsedLanes> used_lanes_;
};

}  // namespace

std::unique_ptr<Pass> make_division_by_zero_pass(const PassContext& context) {
  if (!context.plan.request.deep.division) return nullptr;
  return std::make_unique<DivisionByZeroCheck>(context);
}

}  // namespace clvet::compiler
