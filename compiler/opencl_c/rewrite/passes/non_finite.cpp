// Tests each floating-point value that is loaded or stored, to find the store where a NaN or an infinity first appears.
// It tests the results of operations too, to name the one that made it.
#include "compiler/opencl_c/analysis/node_search.hpp"
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/rewrite/passes/access_lowering.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

/// Says whether the node is one of the operations that a compiler may fuse with each other.
bool is_fusable(const clang::Stmt* node) {
  if (const auto* unary = llvm::dyn_cast_or_null<clang::UnaryOperator>(node))
    return unary->getOpcode() == clang::UO_Minus;
  const auto* binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(node);
  return binary && (binary->isAdditiveOp() || binary->getOpcode() == clang::BO_Mul || binary->isCompoundAssignmentOp());
}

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

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const auto* value = llvm::dyn_cast<clang::Expr>(&node);
    if (!value || !llvm::isa<clang::BinaryOperator, clang::CallExpr>(node) || !is_float(*value) ||
        value->isEvaluatable(rewriter_.context()))
      return std::nullopt;
    Code setup;
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(value)) {
      const std::string name = builtin_name(*call);
      const auto is_number = [&](const clang::Expr* argument) {
        return !number_type_name(argument->getType(), rewriter_.context()).empty();
      };
      if (name.empty() || is_group_wait(call) || call->getNumArgs() == 0 || !llvm::all_of(call->arguments(), is_number))
        return std::nullopt;
      const std::vector<Code> arguments = evaluate_arguments(rewriter_, *call, setup);
      Code finite = "true";
      for (unsigned i = 0; i < arguments.size(); ++i) finite += " & " + is_finite(*call->getArg(i), arguments[i]);
      return watch(*call, name, setup, call_with(*call, arguments), finite);
    }
    const auto& binary = llvm::cast<clang::BinaryOperator>(*value);
    if (binary.getOpcode() == clang::BO_Div) {
      const Code a = rewriter_.fresh_name("v");
      const Code b = rewriter_.fresh_name("v");
      setup += declaration(rewriter_.value_type(*binary.getLHS()), a, rewriter_.render(binary.getLHS()));
      setup += declaration(rewriter_.value_type(*binary.getRHS()), b, rewriter_.render(binary.getRHS()));
      return watch(binary, "the division", setup, a + " / " + b,
                   is_finite(*binary.getLHS(), a) + " & " + is_finite(*binary.getRHS(), b));
    }
    // Sums and products are watched as a whole, since taking them apart would change how they are rounded.
    if (!is_fusable(&binary) || is_fusable(rewriter_.parents().getParentIgnoreParens(&binary))) return std::nullopt;
    return watch(binary, "the arithmetic", "", rewriter_.render(&binary), "false");
  }

 private:
  bool is_float(const clang::Expr& value) const {
    return value.getType()->hasFloatingRepresentation() &&
           !number_type_name(value.getType(), rewriter_.context()).empty();
  }

  Code is_finite(const clang::Expr& value, const Code& variable) const {
    if (!is_float(value)) return "true";
    const auto* vector = value.getType()->getAs<clang::VectorType>();
    const uint32_t lane_size = describe_type(value.getType(), rewriter_.context()).lane_size;
    return call_to("__clv_all_finite", {variable, (vector ? vector->getNumElements() : 1) * lane_size, lane_size});
  }

  Replacement watch(const clang::Expr& operation, const std::string& what, const Code& setup, const Code& value,
                    const Code& has_finite_operands) {
    const Code result = rewriter_.fresh_name("v");
    const uint32_t check = plan_.add_value_check(operation, rewriter_.context(), {.subject = what});
    const Code note =
        call_statement("__clv_note_origin", {"__clv", check, has_finite_operands, is_finite(operation, result)});
    return rewriter_.replace(
        operation,
        statement_expression(setup + declaration(rewriter_.value_type(operation), result, value) + note, result));
  }
};

}  // namespace

std::unique_ptr<Pass> make_non_finite_pass(const PassContext& context) {
  if (!context.plan.request.deep.non_finite) return nullptr;
  return std::make_unique<NonFiniteCheck>(context);
}

}  // namespace clvet::compiler
