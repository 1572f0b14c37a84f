#include "compiler/rewrite/function_rewriter.hpp"

#include <fmt/format.h>

#include <array>

#include "compiler/catalog/builtins.hpp"
#include "compiler/catalog/describe.hpp"
#include "compiler/rewrite/tree.hpp"

namespace clvet::compiler {
namespace {

/// Where a call names a sampler constant, Clang's tree has that constant's initialiser instead. The twin needs the name
/// back: NVIDIA's compiler samples differently when it is given the bare bits.
const clang::VarDecl* sampler_constant_behind(const clang::Stmt* node, const clang::FunctionDecl& function) {
  const auto* value = llvm::dyn_cast<clang::Expr>(node);
  if (!value || !value->getType()->isSamplerT()) return nullptr;
  const std::array<const clang::DeclContext*, 2> scopes{&function, function.getTranslationUnitDecl()};
  for (const clang::DeclContext* scope : scopes) {
    for (const clang::Decl* declaration : scope->decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable && variable->hasInit() && variable->getInit() != value &&
          variable->getInit()->IgnoreImpCasts() == value->IgnoreImpCasts()) {
        return variable;
      }
    }
  }
  return nullptr;
}

}  // namespace

bool carries_object(clang::QualType type) { return type->isPointerType() || type->isImageType() || type->isSamplerT(); }

std::string parameter_object_name(unsigned index) { return fmt::format("__clv_a{}", index); }

FunctionRewriter::FunctionRewriter(TwinPlan& plan, const clang::FunctionDecl& function, const SourceText& source)
    : plan_(plan),
      function_(function),
      context_(function.getASTContext()),
      source_(source),
      parents_(function.getBody()) {
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    holders_[parameter] = parameter_object_name(parameter->getFunctionScopeIndex());
  }
}

std::string FunctionRewriter::rewrite_body(const std::string& prologue) {
  if (votes() && !function_.getReturnType()->isVoidType()) {
    const std::string type = result_type();
    declarations_ += type + " __clv_result = {0};\n";
  }
  const TokenRange range = source_.range_of(function_.getBody());
  std::vector<Replacement> replacements;
  for (const clang::Stmt* statement : evaluated_children(function_.getBody())) collect(statement, replacements);
  replacements.push_back({{range.end - 1, range.end}, epilogue() + "}\n"});
  const std::string rest = source_.text({range.begin + 1, range.end}, std::move(replacements));
  // A pragma such as FP_CONTRACT is valid only at the very start of a block, and a loop hint only before its loop.
  const std::string& directives = source_.directives_before(range.begin + 1);
  const bool hints_loop =
      directives.find("unroll") != std::string::npos || directives.find("loop") != std::string::npos;
  const std::string start = prologue + declarations_ + (votes() ? start_of_round() : "");
  return "{\n" + (hints_loop ? start + directives : directives + start) + rest;
}

std::string FunctionRewriter::render(const clang::Stmt* node) {
  if (const clang::VarDecl* sampler = sampler_constant_behind(node, function_)) return sampler->getNameAsString();
  std::vector<Replacement> replacements;
  collect(node, replacements);
  return source_.text(source_.range_of(node), std::move(replacements));
}

std::string FunctionRewriter::render_statement(const clang::Stmt& statement) {
  std::vector<Replacement> replacements;
  collect(&statement, replacements);
  return source_.text(source_.range_of_statement(&statement), std::move(replacements));
}

std::string FunctionRewriter::render_children(const clang::Stmt* node) {
  std::vector<Replacement> replacements;
  for (const clang::Stmt* child : evaluated_children(node)) collect(child, replacements);
  return source_.text(source_.range_of(node), std::move(replacements));
}

void FunctionRewriter::collect(const clang::Stmt* node, std::vector<Replacement>& replacements) {
  if (plan_.meetings.turns.contains(node) && turn_ != node) {
    return replacements.push_back({source_.range_of_statement(node), rewrite_turn(*node)});
  }
  if (const auto meeting = plan_.meetings.meetings.find(node);
      meeting != plan_.meetings.meetings.end() && meeting_ != node) {
    return replacements.push_back({source_.range_of_statement(node), rewrite_meeting(*node, *meeting->second)});
  }
  if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node))
    return collect_declarations(*declarations, replacements);
  if (const clang::BinaryOperator* division = division_by(node); division && divisor_ != node) {
    return replacements.push_back({source_.range_of(node), rewrite_divisor(*division)});
  }
  if (Rewritten text = rewrite(node)) {
    const TokenRange range = llvm::isa<clang::Expr>(node) ? source_.range_of(node) : source_.range_of_statement(node);
    return replacements.push_back({range, std::move(*text)});
  }
  for (const clang::Stmt* child : evaluated_children(node)) collect(child, replacements);
}

void FunctionRewriter::collect_declarations(const clang::DeclStmt& declarations,
                                            std::vector<Replacement>& replacements) {
  std::string afterwards;
  for (const clang::Decl* declaration : declarations.decls()) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (!variable) continue;
    const AddressSpace space = space_of(variable->getType());
    if (space == AddressSpace::local) afterwards += introduce_local(*variable);
    const clang::Expr* value = variable->getInit();
    if (!value || space != AddressSpace::private_ || variable->getType()->isSamplerT()) continue;
    if (!is_traced(*variable)) {
      collect(value, replacements);
      continue;
    }
    if (const auto* braced = llvm::dyn_cast<clang::InitListExpr>(value)) {
      if (braced->getNumInits() == 0) continue;
      value = braced->getInit(0);
    }
    const std::string type = fmt::format("__typeof__(((void)0, {}))", variable->getNameAsString());
    replacements.push_back({source_.range_of(value), passing_object(*value, type, holder(variable))});
  }
  if (afterwards.empty()) return;
  const uint32_t end = source_.range_of(&declarations).end;
  replacements.push_back({{end - 1, end}, ";\n" + afterwards});
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite(const clang::Stmt* node) {
  if (const auto* statement = llvm::dyn_cast<clang::ReturnStmt>(node)) return rewrite_return(*statement);
  const auto* expression = llvm::dyn_cast<clang::Expr>(node);
  if (!expression) return rewrite_loop(*node);
  if (Rewritten text = rewrite_expression(*expression)) return text;
  return expression->getType()->isPointerType() ? rewrite_pointer(*expression) : std::nullopt;
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite_expression(const clang::Expr& expression) {
  if (const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&expression)) {
    if (cast->getCastKind() != clang::CK_LValueToRValue) return std::nullopt;
    if (Rewritten text = rewrite_use(*cast)) return text;
    return rewrite_read(*cast->getSubExpr(), *cast);
  }
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression)) {
    return binary->isAssignmentOp() ? rewrite_assignment(*binary) : std::nullopt;
  }
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression)) {
    return unary->isIncrementDecrementOp() ? rewrite_step(*unary) : std::nullopt;
  }
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&expression)) return rewrite_call(*call);
  const bool is_reinterpreted = llvm::isa_and_nonnull<clang::AsTypeExpr>(parents_.getParent(&expression));
  return is_reinterpreted && expression.isLValue() ? rewrite_read(expression, expression) : std::nullopt;
}

FunctionRewriter::Rewritten FunctionRewriter::rewrite_call(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (const clang::FunctionDecl* definition = callee ? plan_.catalog.definition_of(callee) : nullptr) {
    return rewrite_user_call(call, *definition);
  }
  if (is_barrier(call) && plan_.source.tracks_races) return fmt::format("({}, {})", render_children(&call), tick(call));
  if (plan_.tracks_copies && callee_name(call) == "wait_group_events") return rewrite_wait(call);

  const llvm::ArrayRef<uint32_t> sites = plan_.catalog.sites_of(&call);
  if (llvm::none_of(sites, [&](uint32_t site) { return plan_.watches(site); })) return std::nullopt;
  switch (plan_.catalog.site(sites[0]).form) {
    case SiteForm::copy:
      return rewrite_copy(call, sites);
    case SiteForm::image:
      return rewrite_image_call(call, sites[0]);
    default:
      return rewrite_pointer_call(call, sites);
  }
}

// The objects come last, because evaluating the arguments may set them.
std::string FunctionRewriter::rewrite_user_call(const clang::CallExpr& call, const clang::FunctionDecl& definition) {
  if (call.getNumArgs() != definition.getNumParams() || &definition == plan_.kernel) {
    throw CannotRewrite(
        fmt::format("its call to '{}' is recursive or does not match the definition", definition.getNameAsString()));
  }
  std::vector<std::string> arguments;
  for (const clang::Expr* argument : call.arguments()) arguments.push_back(render(argument));
  arguments.emplace_back("__clv");
  for (unsigned i = 0; i < call.getNumArgs(); ++i) {
    if (carries_object(definition.getParamDecl(i)->getType())) arguments.push_back(object_of(call.getArg(i)));
  }
  std::string text = fmt::format("{}({})", plan_.name_of(&definition), fmt::join(arguments, ", "));
  if (!call.getType()->isPointerType()) return text;
  return fmt::format("({{ {0} {1} = {2}; {3} = __clv->returned; {1}; }})", value_type(call), fresh("r"), text,
                     holder(&call));
}

// The comma takes off qualifiers and the address space, and makes an array a pointer. What is inside __typeof__ is the
// original text, whose functions stay declared for this purpose.
std::string FunctionRewriter::value_type(const clang::Expr& value) const {
  const std::string name = number_type_name(value.getType(), context_);
  return name.empty() ? fmt::format("__typeof__(((void)0, {}))", source_.text(&value)) : name;
}

std::string FunctionRewriter::fresh(const char* stem) { return fmt::format("__clv_{}{}", stem, names_used_++); }

}  // namespace clvet::compiler
