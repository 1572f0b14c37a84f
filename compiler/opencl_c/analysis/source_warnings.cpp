#include "compiler/opencl_c/analysis/source_warnings.hpp"

#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMostWarningsOfAFunction = 16;

/// Collects the warnings of one function.
class WarningFinder {
 public:
  WarningFinder(const ParsedUnit& unit, const clang::FunctionDecl& function)
      : unit_(unit), function_(function), context_(unit.context()), finite_option_(unit.finite_math_option()) {}

  std::vector<SourceWarning> find() {
    walk(function_.getBody());
    const clang::SourceManager& sources = context_.getSourceManager();
    const std::optional<uint32_t> begin = unit_.tokens().position_of(function_.getLocation());
    const std::optional<uint32_t> end = unit_.tokens().position_of(function_.getEndLoc());
    for (const ClangWarning& warning : unit_.warnings()) {
      const std::optional<uint32_t> at = unit_.tokens().position_of(warning.location);
      if (!at || !begin || !end || *at < *begin || *at > *end || sources.isInSystemMacro(warning.location)) continue;
      if (is_about_shared_variable(warning) || is_likely_meant(warning)) continue;
      add_diagnostic(warning.location, warning.message, warning.group->name, warning.group->advice);
    }
    return std::move(found_);
  }

 private:
  // Clang does not know that another work-item may set a __local variable.
  bool is_about_shared_variable(const ClangWarning& warning) const {
    return llvm::any_of(function_.decls(), [&](const clang::Decl* declared) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declared);
      return variable && space_of(variable->getType()) == AddressSpace::local &&
             warning.message.starts_with(fmt::format("variable '{}' ", variable->getNameAsString()));
    });
  }

  // A switch or a chain of `else if` with no last case usually lists all the values that occur.
  // A `while` with no body is a spin loop.
  bool is_likely_meant(const ClangWarning& warning) const {
    if (warning.group->name == "empty-body") return warning.message.starts_with("while");
    if (warning.group->name == "return-type" && warning.location == function_.getEndLoc()) {
      const auto* body = llvm::dyn_cast<clang::CompoundStmt>(function_.getBody());
      const clang::Stmt* last = body && !body->body_empty() ? body->body_back() : nullptr;
      const auto* branch = llvm::dyn_cast_or_null<clang::IfStmt>(last);
      return llvm::isa_and_nonnull<clang::SwitchStmt>(last) || (branch && ends_list_of_cases(*branch));
    }
    if (warning.group->name != "sometimes-uninitialized") return false;
    return !any_node(function_.getBody(), [&](const clang::Stmt* node) {
      const auto* branch = llvm::dyn_cast<clang::IfStmt>(node);
      return branch && branch->getCond()->getBeginLoc() == warning.location && !later_cases_.contains(branch);
    });
  }

  bool ends_list_of_cases(const clang::IfStmt& branch) const {
    const auto* next = llvm::dyn_cast_or_null<clang::IfStmt>(branch.getElse());
    return next ? ends_list_of_cases(*next) : later_cases_.contains(&branch);
  }

  // Code that a constant condition rules out is often wrong for the constants at hand.
  void walk(const clang::Stmt* node) {
    if (!node) return;
    const auto* branch = llvm::dyn_cast<clang::IfStmt>(node);
    const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(node);
    if (branch) visit_branch(*branch);
    const clang::Expr* condition = branch ? branch->getCond() : choice ? choice->getCond() : nullptr;
    if (const std::optional<llvm::APSInt> known = condition ? constant_value(*condition) : std::nullopt) {
      if (branch) return walk(known->isZero() ? branch->getElse() : branch->getThen());
      return walk(known->isZero() ? choice->getFalseExpr() : choice->getTrueExpr());
    }
    if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node)) {
      if (binary->isShiftOp() || binary->isShiftAssignOp()) visit_shift(*binary);
      if (binary->isEqualityOp() && !finite_option_.empty()) visit_comparison(*binary);
    }
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node); call && !finite_option_.empty()) visit_call(*call);
    for (const clang::Stmt* child : evaluated_children(node)) walk(child);
  }

  std::optional<llvm::APSInt> constant_value(const clang::Expr& value) const {
    clang::Expr::EvalResult result;
    const bool is_known = value.getType()->isIntegerType() && value.EvaluateAsInt(result, context_);
    return is_known ? std::optional(result.Val.getInt()) : std::nullopt;
  }

  void visit_branch(const clang::IfStmt& branch) {
    if (const auto* next = llvm::dyn_cast_or_null<clang::IfStmt>(branch.getElse())) later_cases_.insert(next);
    const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(branch.getCond()->IgnoreImpCasts());
    if (!assignment || assignment->getOpcode() != clang::BO_Assign || !assignment->getRHS()->isEvaluatable(context_))
      return;
    add_diagnostic(assignment->getSourceRange(), "a condition assigns a constant", "parentheses", "compare with '=='");
  }

  // Clang says nothing of shifts in OpenCL C, which takes the count modulo the width.
  void visit_shift(const clang::BinaryOperator& shift) {
    const auto* update = llvm::dyn_cast<clang::CompoundAssignOperator>(&shift);
    const clang::QualType type = update ? update->getComputationLHSType() : shift.getType();
    if (!type->isIntegerType()) return;
    const std::optional<llvm::APSInt> amount = constant_value(*shift.getRHS());
    if (!amount || amount->isNegative()) return;
    const uint64_t width = context_.getIntWidth(type);
    const uint64_t count = amount->getLimitedValue();
    // A rotation by 0 shifts by `32 - 0`, and relies on that.
    const bool is_rotation = count == width && llvm::isa<clang::BinaryOperator>(shift.getRHS()->IgnoreParenCasts());
    if (count >= width && !is_rotation) {
      add_diagnostic(
          shift.getSourceRange(),
          fmt::format("a value of {} bits is shifted by {}, which shifts it by {}", width, count, count % width),
          "shift-count-overflow", "widen the value first, as in (ulong)x << 32");
    }
    if (count >= width || shift.getOpcode() != clang::BO_Shl || !type->isSignedIntegerType()) return;
    const std::optional<llvm::APSInt> value = constant_value(*shift.getLHS());
    if (value && !value->isNegative() && value->getActiveBits() + count > width) {
      add_diagnostic(shift.getSourceRange(), fmt::format("a shift pushes bits out of a constant of {} bits", width),
                     "shift-overflow", "make the constant long");
    }
  }

  void visit_call(const clang::CallExpr& call) {
    static const std::set<std::string> tests{"isnan", "isinf", "isfinite", "isnormal", "isordered", "isunordered"};
    if (const std::string name = builtin_name(call); tests.contains(name)) add_non_finite_test(call, name);
  }

  void visit_comparison(const clang::BinaryOperator& comparison) {
    if (!comparison.getLHS()->getType()->hasFloatingRepresentation()) return;
    const auto is_infinity = [&](const clang::Expr* side) {
      llvm::APFloat value(0.0);
      return side->IgnoreParenCasts()->EvaluateAsFloat(value, context_) && value.isInfinity();
    };
    if (clang::Expr::isSameComparisonOperand(comparison.getLHS(), comparison.getRHS())) {
      add_non_finite_test(comparison, "a comparison of a value with itself");
    } else if (is_infinity(comparison.getLHS()) || is_infinity(comparison.getRHS())) {
      add_non_finite_test(comparison, "a comparison with INFINITY");
    }
  }

  void add_non_finite_test(const clang::Expr& test, const std::string& how) {
    add({.kind = SourceWarning::Kind::non_finite_test,
         .span = describe_span(test.getSourceRange(), context_),
         .message = fmt::format("{} looks for a value that {} rules out", how, finite_option_),
         .option = finite_option_,
         .advice = fmt::format("build without {}; -cl-unsafe-math-optimizations keeps such tests", finite_option_)});
  }

  void add_diagnostic(clang::SourceRange range, std::string message, std::string_view option, std::string_view advice) {
    add({.span = describe_span(range, context_),
         .message = std::move(message),
         .option = std::string(option),
         .advice = std::string(advice)});
  }

  // A macro can repeat one flaw many times at one place.
  void add(SourceWarning warning) {
    const auto is_same = [&](const SourceWarning& known) {
      return std::tie(known.span.line, known.span.column, known.option) ==
             std::tie(warning.span.line, warning.span.column, warning.option);
    };
    if (found_.size() < kMostWarningsOfAFunction && llvm::none_of(found_, is_same))
      found_.push_back(std::move(warning));
  }

  const ParsedUnit& unit_;
  const clang::FunctionDecl& function_;
  const clang::ASTContext& context_;
  const std::string finite_option_;
  llvm::DenseSet<const clang::IfStmt*> later_cases_;  // Each of these follows an `else`.
  std::vector<SourceWarning> found_;
};

}  // namespace

void add_source_warnings(const ParsedProgram& units, const Catalog& catalog, ProgramInfo& program) {
  llvm::DenseMap<const clang::FunctionDecl*, std::vector<uint32_t>> numbers;
  for (const auto& unit : units) {
    for (const clang::Decl* declaration : unit->context().getTranslationUnitDecl()->decls()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (!function || !function->doesThisDeclarationHaveABody() || unit->unread_functions().contains(function))
        continue;
      for (SourceWarning& warning : WarningFinder(*unit, *function).find()) {
        numbers[function].push_back(program.warnings.size());
        program.warnings.push_back(std::move(warning));
      }
    }
  }
  for (size_t i = 0; i < program.kernels.size() && !numbers.empty(); ++i) {
    for (const clang::FunctionDecl* function : catalog.reachable_from(catalog.kernels()[i])) {
      llvm::append_range(program.kernels[i].warnings, numbers.lookup(function));
    }
  }
}

}  // namespace clvet::compiler
