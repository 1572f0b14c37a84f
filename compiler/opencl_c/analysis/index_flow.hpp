// Follows addresses backwards, to the arithmetic that they are computed by.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// It goes through variables and parameters, whatever the order of their assignments, and stops at loads and calls.
class IndexFlow {
 public:
  /// An expression that several of the sites use counts for the first of them.
  IndexFlow(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions,
            const std::vector<uint32_t>& sites);

  std::optional<uint32_t> site_using(const clang::Expr& value) const;

 private:
  void follow(const clang::Stmt* start, uint32_t site);

  const Catalog& catalog_;
  llvm::DenseMap<const clang::Decl*, std::vector<const clang::Stmt*>> sources_;  // These give a variable its values.
  llvm::DenseMap<const clang::Stmt*, uint32_t> sites_;
};

/// Gives a bound on the bits that the magnitude of an integer can take, from its form alone.
unsigned magnitude_bits(const clang::Expr& value, const clang::ASTContext& context, int depth = 6);

}  // namespace clvet::compiler
