#include "compiler/opencl_c/frontend/builtin_overloads.hpp"

#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include <clang/Basic/SourceManager.h>
#include <vector>

namespace clvet::compiler {
namespace {

std::vector<clang::NamedDecl*> builtins_named(clang::Sema& sema, const clang::IdentifierInfo& name,
                                              clang::SourceLocation location) {
  // Clang's own built-ins, such as __builtin_expect, have no overloads to hide.
  if (name.getBuiltinID() != 0) return {};
  clang::LookupResult found(sema, &name, location, clang::Sema::LookupOrdinaryName);
  found.suppressDiagnostics();
  sema.LookupBuiltin(found);
  return {found.begin(), found.end()};
}

}  // namespace

std::set<std::string> overloaded_builtins(clang::Sema& sema) {
  std::vector<const clang::FunctionDecl*> functions;
  for (const clang::Decl* declaration : sema.getASTContext().getTranslationUnitDecl()->decls()) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr || function->isImplicit() || function->getIdentifier() == nullptr) continue;
    if (!sema.getSourceManager().isInSystemHeader(sema.getSourceManager().getExpansionLoc(function->getLocation()))) {
      functions.push_back(function);
    }
  }
  std::set<std::string> names;
  for (const clang::FunctionDecl* function : functions) {
    if (!builtins_named(sema, *function->getIdentifier(), function->getLocation()).empty()) {
      names.insert(function->getName().str());
    }
  }
  return names;
}

void declare_builtin(clang::Sema& sema, const std::string& name, clang::SourceLocation location) {
  for (clang::NamedDecl* overload : builtins_named(sema, sema.getASTContext().Idents.get(name), location)) {
    sema.PushOnScopeChains(overload, sema.TUScope, /*AddToContext=*/false);
  }
}

}  // namespace clvet::compiler
