// Numbers a program's access sites and variables, and ties each number to its place in Clang's tree.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <vector>

#include "common/kernel/kernel_info.hpp"
#include "compiler/opencl_c/catalog/linkage.hpp"
#include "compiler/opencl_c/frontend/parsed_unit.hpp"

namespace clvet::compiler {

enum class SiteForm : uint8_t {
  lvalue,   // `expression` is read, assigned or both; it starts `lane_offset` bytes into its vector, if it is a swizzle
  pointer,  // a built-in touches `width` bytes at pointer + index * stride; `index` may be absent
  copy,     // one side of an async copy: `count` elements of `stride` bytes, `index` elements apart (absent: 1)
  image,    // `pointer` is the image and `index` the coordinates; `sampler` may be absent
};

/// Says how to find the address of one site. Its width and direction are in the AccessSite of the same number.
struct SiteNode {
  uint32_t number = 0;
  SiteForm form = SiteForm::lvalue;
  const clang::Expr* expression = nullptr;  // the lvalue without parentheses, or the call
  const clang::Expr* pointer = nullptr;     // this and the next three are arguments of the call
  const clang::Expr* index = nullptr;
  const clang::Expr* count = nullptr;
  const clang::Expr* sampler = nullptr;
  uint64_t stride = 0;
  uint64_t lane_offset = 0;
  bool read_without_cast = false;  // The lvalue is an operand that Clang marks no load for, as in as_float(p[i]).
};

/// Lists what one function's own body holds.
struct FunctionFacts {
  std::vector<uint32_t> sites;
  std::vector<const clang::FunctionDecl*> callees;  // definitions
  std::vector<const clang::Stmt*> opaque;           // These may touch memory in ways that have no site.
  bool makes_group_call = false;
};

class Catalog {
 public:
  /// The numbering depends on nothing but the trees, so two runs of the helper agree on it.
  explicit Catalog(const ParsedProgram& units);

  /// The kernels of this program have no summaries yet.
  const ProgramInfo& program() const { return program_; }
  /// These are in the order of ProgramInfo::kernels.
  const std::vector<const clang::FunctionDecl*>& kernels() const { return kernels_; }

  const SiteNode& site(uint32_t number) const { return nodes_[number]; }
  /// Gives the site of an lvalue that is read or assigned (parentheses are ignored), or those of a call to a built-in.
  /// A private variable that is named outright, as in `x`, `s.member` or `v.x`, is no site.
  llvm::ArrayRef<uint32_t> sites_of(const clang::Expr* expression) const;

  /// Only these have a number: arrays, variables outside private memory, and what is subscripted or has its address
  /// taken.
  std::optional<uint32_t> variable_of(const clang::VarDecl* variable) const;
  /// A temporary has a number if it holds an array or has its address taken. `temporary_holding` gives the argument.
  std::optional<uint32_t> variable_of_temporary(const clang::Expr* temporary) const;
  /// Gives null for a temporary.
  const clang::VarDecl* variable(uint32_t number) const { return variables_[number]; }

  /// Resolves a variable as the linker does.
  const clang::VarDecl* defining_declaration(const clang::VarDecl* variable) const;
  /// Resolves a function as the linker does, so a weak definition may give another. Gives null for a built-in, and
  /// where the linker has a choice.
  const clang::FunctionDecl* definition_of(const clang::FunctionDecl* function) const;
  /// Gives null for a call to a built-in or to a block.
  const clang::FunctionDecl* definition_called_by(const clang::CallExpr& call) const;
  const FunctionFacts& facts_of(const clang::FunctionDecl* definition) const;
  /// Gives the function itself, then all that it calls, directly or not.
  std::vector<const clang::FunctionDecl*> reachable_from(const clang::FunctionDecl* definition) const;

 private:
  friend class SiteFinder;

  void add_variable(const clang::VarDecl* variable);
  void add_temporary(const clang::Expr* temporary, const clang::ASTContext& context);
  void add_kernel(const clang::FunctionDecl* kernel);

  Linkage linkage_;
  ProgramInfo program_;
  std::vector<const clang::FunctionDecl*> kernels_;
  std::vector<SiteNode> nodes_;
  std::vector<const clang::VarDecl*> variables_;
  llvm::DenseMap<const clang::Expr*, llvm::SmallVector<uint32_t, 2>> sites_by_expression_;
  llvm::DenseMap<const clang::VarDecl*, uint32_t> variable_numbers_;
  llvm::DenseMap<const clang::Expr*, uint32_t> temporary_numbers_;
  llvm::DenseMap<const clang::FunctionDecl*, FunctionFacts> facts_;
};

}  // namespace clvet::compiler
