#include "compiler/opencl_c/analysis/read_only_loop.hpp"

#include <clang/AST/Attr.h>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

class LoopAnalysis {
 public:
  LoopAnalysis(const Catalog& catalog, ReadOnlyLoop& loop) : catalog_(catalog), loop_(loop) {}

  bool read() {
    for (const clang::Stmt* part :
         std::initializer_list<const clang::Stmt*>{loop_.body, loop_.condition, loop_.increment}) {
      if (any_node(part, [&](const clang::Stmt* node) { return !take(node); })) return false;
    }
    loop_.counter = find_counter();
    for (const uint32_t site : loop_.sites) {
      if (loop_.counter && is_counted(catalog_.site(site))) loop_.counted_sites.insert(site);
    }
    return true;
  }

 private:
  /// Returns false when running the node twice could show.
  bool take(const clang::Stmt* node) {
    if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::LabelStmt, clang::GotoStmt, clang::SwitchCase,
                  clang::AsmStmt, clang::AtomicExpr>(node)) {
      return false;
    }
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node)) {
      declared_.insert(declarations->decl_begin(), declarations->decl_end());
    }
    const clang::VarDecl* changed = variable_changed_by(node);
    if (changed && !declared_.contains(changed)) {
      // A variable that cannot be assigned cannot be put back either.
      if (!is_assignable(changed->getType())) return false;
      loop_.changed.insert(changed);
    }

    const auto* expression = llvm::dyn_cast<clang::Expr>(node);
    if (!expression) return true;
    for (const uint32_t site : catalog_.sites_of(expression)) {
      const AccessSite& access = catalog_.program().sites[site];
      if (access.writes || access.atomic || expression->getType().isVolatileQualified()) return false;
      loop_.sites.insert(site);
    }
    const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
    if (!call) return true;
    const clang::FunctionDecl* callee = call->getDirectCallee();
    return callee && !catalog_.definition_of(callee) &&
           (callee->hasAttr<clang::ConstAttr>() || callee->hasAttr<clang::PureAttr>());
  }

  // A pointer into private memory could lead to a variable that changes.
  bool is_invariant(const clang::Expr* value) const {
    return !any_node(value, [&](const clang::Stmt* node) {
      const auto* expression = llvm::dyn_cast<clang::Expr>(node);
      if (!expression) return true;
      const clang::VarDecl* variable = variable_named(expression);
      if (variable) return loop_.changed.count(variable) != 0 || declared_.contains(variable);
      return llvm::any_of(catalog_.sites_of(expression), [&](uint32_t site) {
        const AddressSpace space = catalog_.program().sites[site].space;
        return space == AddressSpace::private_ || space == AddressSpace::generic;
      });
    });
  }

  std::optional<Counter> find_counter() const {
    const auto* test = llvm::dyn_cast_or_null<clang::BinaryOperator>(loop_.condition);
    if (!test || test->getOpcode() != clang::BO_LT || !loop_.increment) return std::nullopt;
    Counter counter{variable_named(test->getLHS()), test->getRHS()};
    if (!counter.variable || variable_changed_by(loop_.increment) != counter.variable) return std::nullopt;
    const clang::QualType type = counter.variable->getType();
    if (!type->isIntegerType() || size_of(type, counter.variable->getASTContext()) < sizeof(uint32_t) ||
        !counter.bound->getType()->isIntegerType() || !is_invariant(counter.bound) ||
        any_node(loop_.body, [&](const clang::Stmt* node) { return variable_changed_by(node) == counter.variable; })) {
      return std::nullopt;
    }
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(loop_.increment)) {
      return unary->isIncrementOp() ? std::optional(counter) : std::nullopt;
    }
    const auto* addition = llvm::cast<clang::BinaryOperator>(loop_.increment);
    counter.step = addition->getRHS();
    const bool is_plain =
        llvm::isa<clang::DeclRefExpr, clang::IntegerLiteral, clang::CallExpr>(counter.step->IgnoreParenCasts());
    const bool counts = addition->getOpcode() == clang::BO_AddAssign && counter.step->getType()->isIntegerType();
    return counts && is_plain && is_invariant(counter.step) ? std::optional(counter) : std::nullopt;
  }

  bool is_counted(const SiteNode& site) const {
    const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(site.expression);
    return element && !is_vector_subscript(element) && variable_named(element->getIdx()) == loop_.counter->variable &&
           variable_named(element->getBase()) && is_invariant(element->getBase());
  }

  const Catalog& catalog_;
  ReadOnlyLoop& loop_;
  llvm::DenseSet<const clang::Decl*> declared_;
};

}  // namespace

std::optional<ReadOnlyLoop> read_only_loop_at(const clang::Stmt* node, const Catalog& catalog) {
  ReadOnlyLoop loop;
  if (const auto* counted = llvm::dyn_cast<clang::ForStmt>(node)) {
    loop = {counted->getInit(), counted->getCond(), counted->getInc(), counted->getBody()};
  } else if (const auto* plain = llvm::dyn_cast<clang::WhileStmt>(node)) {
    loop = {.condition = plain->getCond(), .body = plain->getBody()};
  } else {
    return std::nullopt;
  }
  return LoopAnalysis(catalog, loop).read() ? std::optional(std::move(loop)) : std::nullopt;
}

}  // namespace clvet::compiler
