#include "compiler/opencl_c/catalog/catalog.hpp"

#include <clang/AST/Attr.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include <algorithm>

#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/constructs.hpp"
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
    if (!node) return;
    if (const auto* selection = llvm::dyn_cast<clang::GenericSelectionExpr>(node)) {
      return walk(selection->getResultExpr());
    }
    if (const auto* choice = llvm::dyn_cast<clang::ChooseExpr>(node)) return walk(choice->getChosenSubExpr());
    const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
    if (call && call->isUnevaluatedBuiltinCall(context_)) return;
    const bool evaluates_children = !llvm::isa<clang::UnaryExprOrTypeTraitExpr>(node);
    if (evaluates_children) {
      for (const clang::Stmt* child : node->children()) walk(child);
    }
    if (!is_understood(*node) || (evaluates_children && !add_lvalue_operands(*node))) {
      return facts_.opaque.push_back(node);
    }
    visit(node);
  }

  /// Returns false if the node does something unknown with an operand in memory.
  bool add_lvalue_operands(const clang::Stmt& node) {
    const OperandUse use = use_of_lvalue_operand(node);
    if (use == OperandUse::modelled) return true;
    for (const clang::Stmt* child : node.children()) {
      const auto* operand = llvm::dyn_cast_or_null<clang::Expr>(child);
      if (!operand || !operand->isLValue() || !is_site(operand->IgnoreParens())) continue;
      if (use == OperandUse::unknown) return false;
      add_lvalue(operand, Direction::read, true);
    }
    return true;
  }

  void visit(const clang::Stmt* node) {
    if (const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(node)) {
      if (cast->getCastKind() == clang::CK_LValueToRValue) add_lvalue(cast->getSubExpr(), Direction::read);
      if (cast->getCastKind() == clang::CK_ArrayToPointerDecay) add_temporary_holding(cast->getSubExpr());
    } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node)) {
      const Direction direction = binary->isCompoundAssignmentOp() ? Direction::both : Direction::write;
      if (binary->isAssignmentOp()) add_lvalue(binary->getLHS(), direction);
    } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(node)) {
      if (unary->isIncrementDecrementOp()) add_lvalue(unary->getSubExpr(), Direction::both);
      if (unary->getOpcode() == clang::UO_AddrOf) {
        catalog_.add_variable(variable_holding(unary->getSubExpr()));
        add_temporary_holding(unary->getSubExpr());
      }
    } else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(node)) {
      catalog_.add_variable(variable_holding(subscript));
    } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) {
      add_call(*call);
    } else if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node)) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
      if (variable && catalog_.linkage_.is_ambiguous(variable)) facts_.opaque.push_back(node);
    }
    const auto* expression = llvm::dyn_cast<clang::Expr>(node);
    if (expression && expression->getType()->isArrayType()) catalog_.add_variable(variable_holding(expression));
  }

  void add_temporary_holding(const clang::Expr* lvalue) { catalog_.add_temporary(temporary_holding(lvalue), context_); }

  bool is_site(const clang::Expr* lvalue) const {
    if (lvalue->getType()->isVoidType() || lvalue->getType()->isOpenCLSpecificType()) return false;
    const clang::Expr* whole = enclosing_lvalue(lvalue);
    if (pointer_of(whole)) return true;
    const clang::VarDecl* variable = variable_holding(whole);
    if (!variable) return false;
    const AddressSpace space = space_of(variable->getType());
    return space == AddressSpace::local || space == AddressSpace::global || is_vector_subscript(lvalue);
  }

  void add_lvalue(const clang::Expr* lvalue, Direction direction, bool read_without_cast = false) {
    lvalue = lvalue->IgnoreParens();
    if (!is_site(lvalue) || catalog_.sites_by_expression_.count(lvalue) != 0) return;
    catalog_.add_variable(variable_holding(lvalue));
    const clang::Expr* pointer = pointer_of(enclosing_lvalue(lvalue));

    SiteNode node{.expression = lvalue, .read_without_cast = read_without_cast};
    AccessSite site;
    site.span = describe_span(lvalue->getSourceRange(), context_);
    site.type = describe_type(lvalue->getType(), context_);
    site.width = site.type.size;
    site.alignment = alignment_of(lvalue, context_);
    site.space = space_of(pointer ? pointer->getType()->getPointeeType() : variable_holding(lvalue)->getType());
    site.reads = direction != Direction::write;
    site.writes = direction != Direction::read;
    if (const Swizzle swizzle = swizzle_of(lvalue); !swizzle.lanes.empty()) {
      const auto [first, last] = std::ranges::minmax(swizzle.lanes);
      node.lane_offset = first * site.type.lane_size;
      site.width = (last - first + 1) * site.type.lane_size;
    }
    add_site(node, std::move(site));
  }

  void add_call(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (!callee || catalog_.linkage_.is_ambiguous(callee)) return facts_.opaque.push_back(&call);
    if (const clang::FunctionDecl* definition = catalog_.definition_of(callee)) {
      if (called_.insert(definition).second) facts_.callees.push_back(definition);
      return;
    }
    facts_.makes_group_call |= is_group_function(call);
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
  llvm::DenseSet<const clang::FunctionDecl*> called_;
};

Catalog::Catalog(const ParsedProgram& units) : linkage_(units) {
  std::vector<const clang::FunctionDecl*> functions;
  for (const auto& unit : units) {
    for (const clang::Decl* declaration : unit->context().getTranslationUnitDecl()->decls()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function && function->doesThisDeclarationHaveABody()) functions.push_back(function);
    }
  }
  for (const clang::FunctionDecl* function : functions) {
    facts_[function] = SiteFinder(*this, *function).find(function->getBody());
  }
  for (const clang::FunctionDecl* function : functions) {
    if (function->hasAttr<clang::OpenCLKernelAttr>() && definition_of(function) == function) add_kernel(function);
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

std::optional<uint32_t> Catalog::variable_of_temporary(const clang::Expr* temporary) const {
  const auto found = temporary_numbers_.find(temporary);
  return found == temporary_numbers_.end() ? std::nullopt : std::optional(found->second);
}

const clang::FunctionDecl* Catalog::definition_of(const clang::FunctionDecl* function) const {
  return linkage_.is_ambiguous(function) ? nullptr : linkage_.definition_of(function);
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
  const clang::VarDecl* definition = linkage_.definition_of(variable);
  return definition ? definition : variable->getCanonicalDecl();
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

void Catalog::add_temporary(const clang::Expr* temporary, const clang::ASTContext& context) {
  if (!temporary || !temporary_numbers_.try_emplace(temporary, variables_.size()).second) return;
  const clang::QualType type = temporary->getType();
  const auto* call = llvm::dyn_cast<clang::CallExpr>(enclosing_lvalue(temporary->IgnoreImplicit())->IgnoreImplicit());
  variables_.push_back(nullptr);
  program_.variables.push_back({.name = call ? callee_name(*call) + "(...)" : "(unnamed)",
                                .space = space_of(type),
                                .size = size_of(type, context),
                                .element = describe_type(context.getBaseElementType(type), context),
                                .span = describe_span(temporary->getSourceRange(), context)});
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
    info.waits_for_group |= facts_of(function).makes_group_call;
    for (const clang::Decl* declared : function->decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declared);
      if (variable && variable->isUsed() && space_of(variable->getType()) == AddressSpace::local)
        info.own_local_memory += size_of(variable->getType(), function->getASTContext());
    }
  }
  std::ranges::sort(info.sites);
  kernels_.push_back(kernel);
  program_.kernels.push_back(std::move(info));
}

}  // namespace clvet::compiler
