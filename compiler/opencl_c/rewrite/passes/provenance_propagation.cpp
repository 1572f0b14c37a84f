// Wherever a pointer is copied, this pass copies its object too: into variables, into calls and out of them.
#include <fmt/core.h>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/rewrite/kernel_entry.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class ProvenancePropagation : public Pass {
 public:
  using Pass::Pass;

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&node)) return rewrite_declarations(*declarations);
    if (const auto* statement = llvm::dyn_cast<clang::ReturnStmt>(&node)) return rewrite_return(*statement);
    const auto* expression = llvm::dyn_cast<clang::Expr>(&node);
    std::optional<Code> code = expression ? rewrite_expression(*expression) : std::nullopt;
    if (!code) return std::nullopt;
    return rewriter_.replace(*expression, std::move(*code));
  }

 private:
  std::optional<Replacement> rewrite_declarations(const clang::DeclStmt& declarations) {
    const auto has_object = [&](const clang::Decl* declared) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declared);
      return variable && (provenance_.is_traced(*variable) || space_of(variable->getType()) == AddressSpace::local);
    };
    if (llvm::none_of(declarations.decls(), has_object)) return std::nullopt;

    std::vector<Replacement> replacements;
    Code registrations;
    for (const clang::Decl* declared : declarations.decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declared);
      if (!variable) continue;
      if (space_of(variable->getType()) == AddressSpace::local) registrations += register_local(*variable);
      if (const clang::Expr* value = run_time_initializer(*variable))
        collect_initializer(*variable, value, replacements);
    }
    const TokenRange range = rewriter_.source().range_of(&declarations);
    return Replacement{range, rewriter_.source().text(range, std::move(replacements)) + registrations};
  }

  void collect_initializer(const clang::VarDecl& variable, const clang::Expr* value,
                           std::vector<Replacement>& replacements) {
    if (!provenance_.is_traced(variable)) return rewriter_.collect(value, replacements);
    if (const auto* braced = llvm::dyn_cast<clang::InitListExpr>(value)) {
      if (braced->getNumInits() == 0) return;
      value = braced->getInit(0);
    }
    replacements.push_back(
        rewriter_.replace(*value, render_value_for(variable, *value, unqualified_type_of(variable.getNameAsString()))));
  }

  Code render_value_for(const clang::VarDecl& variable, const clang::Expr& value, const Code& type) {
    return provenance_.render_with_object(value, type, provenance_.object_variable(variable));
  }

  Code register_local(const clang::VarDecl& variable) {
    const std::optional<uint32_t> number = plan_.object_of(&variable);
    if (!number) return "";
    const Code object = call_to(
        "__clv_make", {"__clv_address(&" + variable.getNameAsString() + ")",
                       size_of(variable.getType(), rewriter_.context()), object_id(*number, AddressSpace::local)});
    return register_object(plan_, *number, AddressSpace::local, provenance_.object_variable(variable), object);
  }

  std::optional<Replacement> rewrite_return(const clang::ReturnStmt& statement) {
    if (!statement.getRetValue() || !rewriter_.function().getReturnType()->isPointerType()) return std::nullopt;
    return rewriter_.replace_statement(statement, "return " + provenance_.render_result(statement) + ";\n");
  }

  std::optional<Code> rewrite_expression(const clang::Expr& expression) {
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&expression)) return rewrite_call(*call);
    if (!expression.getType()->isPointerType()) return std::nullopt;
    if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&expression))
      return rewrite_conditional(*choice);
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression);
    if (binary && binary->getOpcode() == clang::BO_Assign) return rewrite_assignment(*binary);
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression);
    if (unary && unary->getOpcode() == clang::UO_AddrOf) return rewrite_escape(*unary, *unary->getSubExpr());
    const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&expression);
    if (!cast || cast->getCastKind() != clang::CK_ArrayToPointerDecay) return std::nullopt;
    if (llvm::isa_and_nonnull<clang::ArraySubscriptExpr>(rewriter_.parents().getParent(cast))) return std::nullopt;
    return rewrite_escape(*cast, *cast->getSubExpr());
  }

  // The objects come last, because evaluating the arguments may set them.
  std::optional<Code> rewrite_call(const clang::CallExpr& call) {
    const clang::FunctionDecl* definition = plan_.catalog.definition_called_by(call);
    if (!definition) return std::nullopt;
    if (call.getNumArgs() != definition->getNumParams() || definition == plan_.kernel) {
      throw CannotRewrite(
          fmt::format("its call to '{}' is recursive or does not match the definition", definition->getNameAsString()));
    }
    std::vector<Piece> arguments;
    for (const clang::Expr* argument : call.arguments()) arguments.emplace_back(rewriter_.render(argument));
    arguments.emplace_back("__clv");
    for (unsigned i = 0; i < call.getNumArgs(); ++i) {
      if (carries_object(definition->getParamDecl(i)->getType()))
        arguments.emplace_back(provenance_.object_of(call.getArg(i)));
    }
    Code code = call_to(plan_.name_of(definition), arguments);
    if (!call.getType()->isPointerType()) return code;
    const Code result = rewriter_.fresh_name("r");
    const Code take_object = provenance_.object_variable(call) + " = __clv->returned; ";
    return statement_expression(declaration(rewriter_.value_type(call), result, code) + take_object, result);
  }

  Code rewrite_conditional(const clang::ConditionalOperator& choice) {
    const auto render_side = [&](const clang::Expr* side) {
      return provenance_.render_with_object(*side, rewriter_.value_type(choice), provenance_.object_variable(choice));
    };
    return fill_in("($condition ? $if_true : $if_false)", {{"condition", rewriter_.render(choice.getCond())},
                                                           {"if_true", render_side(choice.getTrueExpr())},
                                                           {"if_false", render_side(choice.getFalseExpr())}});
  }

  std::optional<Code> rewrite_assignment(const clang::BinaryOperator& assignment) {
    const clang::VarDecl* variable = provenance_.traced_variable(assignment.getLHS());
    if (!variable) return std::nullopt;
    const Code value = render_value_for(*variable, *assignment.getRHS(), rewriter_.value_type(*assignment.getLHS()));
    return fill_in("($variable = $value)", {{"variable", variable->getNameAsString()}, {"value", value}});
  }

  // A variable whose address is taken may be looked up later.
  std::optional<Code> rewrite_escape(const clang::Expr& pointer, const clang::Expr& lvalue) {
    if (!plan_.source.looks_up_pointers) return std::nullopt;
    if (rewriter_.context().getBaseElementType(lvalue.getType())->isOpenCLSpecificType()) return std::nullopt;
    const clang::VarDecl* variable = variable_holding(&lvalue);
    const AddressSpace space = space_of(pointer.getType()->getPointeeType());
    if (!variable) {
      if (!pointer_of(enclosing_lvalue(&lvalue))) provenance_.allow_unknown_addresses(space);
      return std::nullopt;
    }
    const std::optional<uint32_t> number = plan_.object_of(variable);
    if (!number || space == AddressSpace::local) return std::nullopt;
    // Another work-item can be handed the address of a table without having taken it.
    if (space != AddressSpace::private_) provenance_.allow_unknown_addresses(space);
    return fill_in("(__clv->known[$number] = $object, $pointer)",
                   {{"number", *number},
                    {"object", provenance_.object_of_variable(*variable)},
                    {"pointer", rewriter_.render_children(&pointer)}});
  }
};

}  // namespace

std::unique_ptr<Pass> make_provenance_propagation_pass(const PassContext& context) {
  return std::make_unique<ProvenancePropagation>(context);
}

}  // namespace clvet::compiler
