#include "compiler/opencl_c/catalog/catalog.hpp"

#include <clang/AST/Attr.h>
#include <llvm/ADT/SetVector.h>

#include <algorithm>

#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {

/// Walks the code that one function can run, and adds what it meets to the catalogue.
class SiteFinder {
 public:
  SiteFinder(Catalog& catalog, const clang::FunctionDecl& function)
      : catalog_(catalog), context_(function.getASTContext()) {}

  FunctionFacts find(const clang::Stmt* body) {
    walk(body);
    return std::move(facts_);
  }

 private:
  void walk(const clang::Stmt* node) {
    if (!node || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(node)) return;
    if (const auto* selection = llvm::dyn_cast<clang::GenericSelectionExpr>(node))
      return walk(selection->getResultExpr());
    if (const auto* choice = llvm::dyn_cast<clang::ChooseExpr>(node)) return walk(choice->getChosenSubExpr());
    for (const clang::Stmt* child : node->children()) walk(child);
    visit(node);
  }

  void visit(const clang::Stmt* node) {
    if (const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(node)) {
      if (cast->getCastKind() == clang::CK_LValueToRValue) add_lvalue(cast->getSubExpr(), true, false);
    } else if (const auto* reinterpreted = llvm::dyn_cast<clang::AsTypeExpr>(node)) {
      // Clang marks no read below as_float() and its kin.
      if (reinterpreted->getSrcExpr()->isLValue()) add_lvalue(reinterpreted->getSrcExpr(), true, false);
    } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node)) {
      if (binary->isAssignmentOp()) add_lvalue(binary->getLHS(), binary->isCompoundAssignmentOp(), true);
    } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(node)) {
      if (unary->isIncrementDecrementOp()) add_lvalue(unary->getSubExpr(), true, true);
      if (unary->getOpcode() == clang::UO_AddrOf) catalog_.add_variable(variable_holding(unary->getSubExpr()));
    } else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(node)) {
      catalog_.add_variable(variable_holding(subscript));
    } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) {
      add_call(*call);
    } else if (llvm::isa<clang::AsmStmt, clang::BlockExpr, clang::AtomicExpr>(node)) {
      add_opaque(*node);
    }
    const auto* expression = llvm::dyn_cast<clang::Expr>(node);
    if (expression && expression->getType()->isArrayType()) catalog_.add_variable(variable_holding(expression));
  }

  // Assembly that is given nothing but numbers has no way to name a buffer.
  void add_opaque(const clang::Stmt& node) {
    const auto is_number = [](const clang::Stmt* operand) {
      const auto* value = llvm::cast<clang::Expr>(operand);
      const bool in_memory = value->isLValue() && pointer_of(enclosing_lvalue(value)) != nullptr;
      return !in_memory && !value->IgnoreParenCasts()->getType()->isPointerType() && !value->getType()->isPointerType();
    };
    if (llvm::isa<clang::AsmStmt>(node) && llvm::all_of(node.children(), is_number)) return;
    facts_.opaque.push_back(&node);
  }

  bool is_site(const clang::Expr* lvalue) const {
    if (lvalue->getType()->isVoidType() || lvalue->getType()->isOpenCLSpecificType()) return false;
    const clang::Expr* whole = enclosing_lvalue(lvalue);
    if (pointer_of(whole)) return true;
    const clang::VarDecl* variable = variable_holding(whole);
    if (!variable) return false;
    const AddressSpace space = space_of(variable->getType());
    return space == AddressSpace::local || space == AddressSpace::global || is_vector_subscript(lvalue);
  }

  void add_lvalue(const clang::Expr* lvalue, bool reads, bool writes) {
    lvalue = lvalue->IgnoreParens();
    if (!is_site(lvalue) || catalog_.sites_by_expression_.count(lvalue) != 0) return;
    catalog_.add_variable(variable_holding(lvalue));
    const clang::Expr* pointer = pointer_of(enclosing_lvalue(lvalue));

    SiteNode node{.expression = lvalue};
    AccessSite site;
    site.span = describe_span(lvalue->getSourceRange(), context_);
    site.type = describe_type(lvalue->getType(), context_);
    site.width = site.type.size;
    site.alignment = alignment_of(lvalue, context_);
    site.space = space_of(pointer ? pointer->getType()->getPointeeType() : variable_holding(lvalue)->getType());
    site.reads = reads;
    site.writes = writes;
    if (const Swizzle swizzle = swizzle_of(lvalue); !swizzle.lanes.empty()) {
      const auto [first, last] = std::ranges::minmax(swizzle.lanes);
      node.lane_offset = first * site.type.lane_size;
      site.width = (last - first + 1) * site.type.lane_size;
    }
    add_site(node, std::move(site));
  }

  void add_call(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (!callee) return facts_.opaque.push_back(&call);
    if (const clang::FunctionDecl* definition = catalog_.definition_of(callee)) {
      if (!llvm::is_contained(facts_.callees, definition)) facts_.callees.push_back(definition);
      return;
    }
    if (catalog_.sites_by_expression_.count(&call) != 0) return;
    std::optional<std::vector<BuiltinAccess>> accesses = accesses_of_builtin(call, context_);
    if (!accesses) return facts_.opaque.push_back(&call);
    for (BuiltinAccess& access : *accesses) add_site(access.node, std::move(access.site));
  }

  void add_site(SiteNode node, AccessSite site) {
    node.number = catalog_.nodes_.size();
    facts_.sites.push_back(node.number);
    catalog_.sites_by_expression_[node.expression].push_back(node.number);
    catalog_.nodes_.push_back(node);
    catalog_.program_.sites.push_back(std::move(site));
  }

  Catalog& catalog_;
  const clang::ASTContext& context_;
  FunctionFacts facts_;
};

Catalog::Catalog(const ParsedProgram& units) {
  std::vector<const clang::FunctionDecl*> functions;
  for (const auto& unit : units) {
    for (const clang::Decl* declaration : unit->context().getTranslationUnitDecl()->decls()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function && function->doesThisDeclarationHaveABody()) {
        functions.push_back(function);
        if (function->isExternallyVisible()) exported_functions_.try_emplace(function->getName(), function);
      }
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable && variable->isExternallyVisible() && variable->isThisDeclarationADefinition()) {
        exported_variables_[variable->getName()] = variable;
      }
    }
  }
  for (const clang::FunctionDecl* function : functions) {
    facts_[function] = SiteFinder(*this, *function).find(function->getBody());
  }
  for (const clang::FunctionDecl* function : functions) {
    if (function->hasAttr<clang::OpenCLKernelAttr>()) add_kernel(function);
  }
}

llvm::ArrayRef<uint32_t> Catalog::sites_of(const clang::Expr* expression) const {
  const auto found = sites_by_expression_.find(expression->IgnoreParens());
  return found == sites_by_expression_.end() ? llvm::ArrayRef<uint32_t>() : found->second;
}

std::optional<uint32_t> Catalog::variable_of(const clang::VarDecl* variable) const {
  const auto found = variable_numbers_.find(defining_declaration(variable));
  return found == variable_numbers_.end() ? std::nullopt : std::optional(found->second);
}

const clang::FunctionDecl* Catalog::definition_of(const clang::FunctionDecl* function) const {
  if (const clang::FunctionDecl* definition = function->getDefinition()) return definition;
  if (function->isImplicit() || !function->getIdentifier()) return nullptr;
  return exported_functions_.lookup(function->getName());
}

const clang::FunctionDecl* Catalog::definition_called_by(const clang::CallExpr& call) const {
  return call.getDirectCallee() ? definition_of(call.getDirectCallee()) : nullptr;
}

const FunctionFacts& Catalog::facts_of(const clang::FunctionDecl* definition) const {
  static const FunctionFacts none;
  const auto found = facts_.find(definition);
  return found == facts_.end() ? none : found->second;
}

std::vector<const clang::FunctionDecl*> Catalog::reachable_from(const clang::FunctionDecl* definition) const {
  llvm::SetVector<const clang::FunctionDecl*> reached;
  reached.insert(definition);
  for (size_t next = 0; next < reached.size(); ++next) {
    const FunctionFacts& facts = facts_of(reached[next]);
    reached.insert(facts.callees.begin(), facts.callees.end());
  }
  return {reached.begin(), reached.end()};
}

const clang::VarDecl* Catalog::defining_declaration(const clang::VarDecl* variable) const {
  if (const clang::VarDecl* definition = variable->getDefinition()) return definition;
  const clang::VarDecl* elsewhere =
      variable->isExternallyVisible() ? exported_variables_.lookup(variable->getName()) : nullptr;
  return elsewhere ? elsewhere : variable->getCanonicalDecl();
}

void Catalog::add_variable(const clang::VarDecl* variable) {
  if (!variable) return;
  variable = defining_declaration(variable);
  if (!variable_numbers_.try_emplace(variable, variables_.size()).second) return;
  const clang::ASTContext& context = variable->getASTContext();
  const clang::QualType type = variable->getType();
  variables_.push_back(variable);
  program_.variables.push_back({.name = variable->getNameAsString(),
                                .space = space_of(type),
                                .size = size_of(type, context),
                                .element = describe_type(context.getBaseElementType(type), context),
                                .span = describe_span(variable->getLocation(), context)});
}

void Catalog::add_kernel(const clang::FunctionDecl* kernel) {
  KernelInfo info;
  info.name = kernel->getNameAsString();
  info.span = describe_span(kernel->getLocation(), kernel->getASTContext());
  for (const clang::ParmVarDecl* parameter : kernel->parameters()) {
    info.parameters.push_back(describe_parameter(*parameter));
  }
  if (const auto* required = kernel->getAttr<clang::ReqdWorkGroupSizeAttr>()) {
    info.required_group_size = {required->getXDim(), required->getYDim(), required->getZDim()};
  }
  for (const clang::FunctionDecl* function : reachable_from(kernel)) {
    llvm::append_range(info.sites, facts_of(function).sites);
  }
  std::ranges::sort(info.sites);
  kernels_.push_back(kernel);
  program_.kernels.push_back(std::move(info));
}

}  // namespace clvet::compiler
