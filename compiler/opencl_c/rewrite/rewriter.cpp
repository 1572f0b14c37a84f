#include "compiler/opencl_c/rewrite/rewriter.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"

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

/// Maps `__func__` and its kin, as far as the function uses them, to their values. Even `sizeof` sees the difference.
void find_function_names(const clang::Stmt* node, std::map<std::string, std::string>& values) {
  if (const auto* name = llvm::dyn_cast<clang::PredefinedExpr>(node); name && name->getFunctionName())
    values.try_emplace(name->getIdentKindName().str(), name->getFunctionName()->getString().str());
  for (const clang::Stmt* child : node->children()) {
    if (child) find_function_names(child, values);
  }
}

/// The copy of a function has another name and more parameters, so macros give `__func__` its original value.
Code with_original_names(const clang::FunctionDecl& function, const Code& body) {
  std::map<std::string, std::string> values;
  find_function_names(function.getBody(), values);
  Code before;
  Code after;
  for (const auto& [name, value] : values) {
    before += fmt::format("\n#define {} \"{}\"\n", name, value);
    after += fmt::format("\n#undef {}\n", name);
  }
  return before + body + after;
}

llvm::SmallVector<const clang::Stmt*, 4> children_to_instrument(const clang::Stmt* node) {
  const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node);
  if (!declarations) return evaluated_children(node);
  llvm::SmallVector<const clang::Stmt*, 4> initializers;
  for (const clang::Decl* declared : declarations->decls()) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declared);
    if (const clang::Expr* value = variable ? run_time_initializer(*variable) : nullptr) initializers.push_back(value);
  }
  return initializers;
}

}  // namespace

bool Rewriter::is_observed(uint32_t site) const {
  return llvm::any_of(passes(), [&](const Pass& pass) { return pass.observes(site); });
}

Code Rewriter::rewrite_body(const clang::FunctionDecl& function, const SourceText& source, const Code& prologue) {
  current_ = Function{
      .function = &function, .source = &source, .parents = std::make_unique<clang::ParentMap>(function.getBody())};
  for (Pass& pass : passes()) pass.begin_function();

  const TokenRange range = source.range_of(function.getBody());
  std::vector<Replacement> replacements;
  for (const clang::Stmt* statement : evaluated_children(function.getBody())) collect(statement, replacements);
  replacements.push_back({{range.end - 1, range.end}, emit(&Pass::at_function_exit) + "}\n"});
  const Code rest = source.text({range.begin + 1, range.end}, std::move(replacements));
  const Code entry = emit(&Pass::at_function_entry);
  const Code start = prologue + current_->declarations + entry;
  current_.reset();

  // A pragma such as FP_CONTRACT is valid only at the very start of a block, and a loop hint only before its loop.
  const std::string& directives = source.directives_before(range.begin + 1);
  const bool hints_loop =
      directives.find("unroll") != std::string::npos || directives.find("loop") != std::string::npos;
  return with_original_names(function, "{\n" + (hints_loop ? start + "\n" + directives : directives + start) + rest);
}

Code Rewriter::render(const clang::Stmt* node) {
  if (const clang::VarDecl* sampler = sampler_constant_behind(node, function())) return sampler->getNameAsString();
  std::vector<Replacement> replacements;
  collect(node, replacements);
  return source().text(source().range_of(node), std::move(replacements));
}

Code Rewriter::render_statement(const clang::Stmt& statement) {
  std::vector<Replacement> replacements;
  collect(&statement, replacements);
  return source().text(source().range_of_statement(&statement), std::move(replacements));
}

Code Rewriter::render_children(const clang::Stmt* node) {
  std::vector<Replacement> replacements;
  for (const clang::Stmt* child : children_to_instrument(node)) collect(child, replacements);
  return source().text(source().range_of(node), std::move(replacements));
}

void Rewriter::collect(const clang::Stmt* node, std::vector<Replacement>& replacements) {
  if (std::optional<Replacement> replacement = offer_to_passes(*node)) {
    replacements.push_back(std::move(*replacement));
    return;
  }
  for (const clang::Stmt* child : children_to_instrument(node)) collect(child, replacements);
}

std::optional<Replacement> Rewriter::offer_to_passes(const clang::Stmt& node) {
  const size_t first = next_pass_.lookup(&node);
  std::optional<Replacement> replacement;
  for (size_t i = first; i < passes_.size() && !replacement; ++i) {
    next_pass_[&node] = i + 1;
    replacement = passes_[i]->rewrite(node);
  }
  next_pass_[&node] = first;
  if (first == 0) next_pass_.erase(&node);
  return replacement;
}

Replacement Rewriter::replace(const clang::Expr& expression, Code code) const {
  return {source().range_of(&expression), std::move(code)};
}

Replacement Rewriter::replace_statement(const clang::Stmt& statement, Code code) const {
  return {source().range_of_statement(&statement), std::move(code)};
}

Code Rewriter::fresh_name(const char* stem) { return fmt::format("__clv_{}{}", stem, current_->names_used++); }

// What is inside __typeof__ is the original text, whose functions stay declared for this purpose.
Code Rewriter::value_type(const clang::Expr& value) const {
  const Code name = number_type_name(value.getType(), context());
  return name.empty() ? unqualified_type_of(source().text(&value)) : name;
}

// The type is spelt as that of a call, at the top of the body, where the parameters' names cannot be hidden.
Code Rewriter::result_type() {
  if (!current_->has_result_type) {
    current_->has_result_type = true;
    std::vector<Piece> names;
    for (const clang::ParmVarDecl* parameter : function().parameters())
      names.emplace_back(parameter->getNameAsString());
    declare(fill_in("typedef __typeof__($call) __clv_result_type;\n",
                    {{"call", call_to(function().getNameAsString(), names)}}));
  }
  return "__clv_result_type";
}

}  // namespace clvet::compiler
