// Resolves a function or a variable to its definition, as the linker does.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/DenseMap.h>

#include "compiler/opencl_c/frontend/parsed_unit.hpp"

namespace clvet::compiler {

class Linkage {
 public:
  explicit Linkage(const ParsedProgram& units);

  /// Gives null if no unit defines it.
  const clang::FunctionDecl* definition_of(const clang::FunctionDecl* function) const;
  const clang::VarDecl* definition_of(const clang::VarDecl* variable) const;

  /// Says whether the driver may pick another definition than `definition_of` gives, such as a second weak one.
  bool is_ambiguous(const clang::ValueDecl* declaration) const { return resolve(declaration).is_ambiguous; }

 private:
  struct Resolution {
    const clang::ValueDecl* definition = nullptr;
    bool is_ambiguous = false;
  };

  Resolution resolve(const clang::ValueDecl* declaration) const;

  llvm::DenseMap<const clang::Decl*, Resolution> linked_;  // by canonical declaration; empty for a single unit
};

}  // namespace clvet::compiler
