// Takes apart the declarations at the top level of a unit, one of which can declare several names.
#pragma once

#include <clang/AST/Decl.h>

#include <vector>

#include "compiler/opencl_c/rewrite/source_text.hpp"

namespace clvet::compiler {

/// Describes one of the names of `int first(void), second(void);`.
struct Declarator {
  const clang::DeclaratorDecl* declared = nullptr;
  TokenRange header;                // the whole declaration, up to its semicolon or its body
  std::vector<Replacement> others;  // These remove the other names from the header.
};

/// Gives the user's declarations that declare a function, in order, each with its declarators.
std::vector<std::vector<Declarator>> declarations_of(const clang::ASTContext& context, const SourceText& source);

}  // namespace clvet::compiler
