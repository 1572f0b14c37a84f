// Walks the body of a function, offers each node to the passes, and copies the tokens that none replaces. It knows none
// of the checks.
#pragma once

#include <clang/AST/ParentMap.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <memory>
#include <optional>
#include <vector>

#include "compiler/opencl_c/rewrite/pass.hpp"
#include "compiler/opencl_c/rewrite/source_text.hpp"

namespace clvet::compiler {

class Rewriter {
 public:
  void add(std::unique_ptr<Pass> pass) { passes_.push_back(std::move(pass)); }
  auto passes() const { return llvm::make_pointee_range(passes_); }

  /// Calls a hook on every pass, and joins the statements that they give.
  template <class... Parameters, class... Arguments>
  Code emit(Code (Pass::*hook)(Parameters...), const Arguments&... arguments) {
    Code code;
    for (Pass& pass : passes()) code += (pass.*hook)(arguments...);
    return code;
  }
  bool is_observed(uint32_t site) const;

  /// The prologue comes before all that the passes add.
  Code rewrite_body(const clang::FunctionDecl& function, const SourceText& source, const Code& prologue);

  // Passes call the rest while a body is being rewritten.
  const clang::FunctionDecl& function() const { return *current_->function; }
  const clang::ASTContext& context() const { return function().getASTContext(); }
  const SourceText& source() const { return *current_->source; }
  const clang::ParentMap& parents() const { return *current_->parents; }

  /// Gives the instrumented text of a node.
  Code render(const clang::Stmt* node);
  /// Includes the semicolon that ends the statement.
  Code render_statement(const clang::Stmt& statement);
  /// Instruments only what is below the node.
  Code render_children(const clang::Stmt* node);
  /// Appends the replacements that the passes make in and below the node.
  void collect(const clang::Stmt* node, std::vector<Replacement>& replacements);

  Replacement replace(const clang::Expr& expression, Code code) const;
  Replacement replace_statement(const clang::Stmt& statement, Code code) const;

  /// Gives an identifier that the function does not use yet.
  Code fresh_name(const char* stem);
  /// Puts a declaration at the top of the body, where every statement sees it.
  void declare(const Code& declaration) { current_->declarations += declaration; }
  /// Spells a type for a variable that is to hold the value.
  Code value_type(const clang::Expr& value) const;
  /// Spells the type that the function returns.
  Code result_type();

 private:
  struct Function {
    const clang::FunctionDecl* function = nullptr;
    const SourceText* source = nullptr;
    std::unique_ptr<clang::ParentMap> parents;
    Code declarations;
    uint32_t names_used = 0;
    bool has_result_type = false;
  };

  std::optional<Replacement> offer_to_passes(const clang::Stmt& node);

  std::vector<std::unique_ptr<Pass>> passes_;
  std::optional<Function> current_;
  llvm::DenseMap<const clang::Stmt*, size_t> next_pass_;  // for each node that a pass is rewriting
};

}  // namespace clvet::compiler
