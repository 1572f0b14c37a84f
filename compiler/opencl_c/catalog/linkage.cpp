#include "compiler/opencl_c/catalog/linkage.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <vector>

namespace clvet::compiler {
namespace {

using Declarations = llvm::SetVector<const clang::ValueDecl*>;

/// A stronger definition overrides a weaker one. An inline definition of C99 is not exported at all.
enum class Strength : uint8_t { none, inline_only, weak, strong };

const clang::ValueDecl* definition_in_own_unit(const clang::ValueDecl* declaration) {
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
    const clang::FunctionDecl* definition = nullptr;
    return function->hasBody(definition) ? definition : nullptr;
  }
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
  if (!variable) return nullptr;
  if (const clang::VarDecl* definition = variable->getDefinition()) return definition;
  const auto all = variable->redecls();
  const auto tentative =
      llvm::find_if(all, [](const clang::VarDecl* one) { return one->isThisDeclarationADefinition(); });
  return tentative == all.end() ? nullptr : *tentative;
}

Strength strength_of(const clang::ValueDecl* declaration) {
  const clang::ValueDecl* definition = definition_in_own_unit(declaration);
  if (!definition) return Strength::none;
  if (definition->isWeak()) return Strength::weak;
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(definition);
  const bool is_inline = function && function->isInlined() && !function->isInlineDefinitionExternallyVisible();
  return is_inline ? Strength::inline_only : Strength::strong;
}

std::string printed_definition(const clang::ValueDecl* definition) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (const clang::Stmt* body = definition->getBody()) {
    body->printPretty(stream, nullptr, definition->getASTContext().getPrintingPolicy());
  } else {
    definition->print(stream);
  }
  return text;
}

/// Says whether two definitions read alike, as those from one header do.
bool are_alike(const clang::ValueDecl* a, const clang::ValueDecl* b) {
  return a == b || printed_definition(a) == printed_definition(b);
}

void add_if_linked(const clang::Decl* declaration, Declarations& found) {
  if (!llvm::isa<clang::FunctionDecl, clang::VarDecl>(declaration)) return;
  const auto* value = llvm::cast<clang::ValueDecl>(declaration->getCanonicalDecl());
  if (value->isExternallyVisible() && !value->isInvalidDecl()) found.insert(value);
}

// A body can declare external names of its own, and it can call a built-in that another unit defines.
void add_names_used_in(const clang::Stmt* body, Declarations& found) {
  for (std::vector<const clang::Stmt*> pending{body}; !pending.empty();) {
    const clang::Stmt* node = pending.back();
    pending.pop_back();
    if (!node) continue;
    if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node)) add_if_linked(name->getDecl(), found);
    llvm::append_range(pending, node->children());
  }
}

/// Groups the external names of all units by their symbols, which spell out the parameter types of an overload.
llvm::StringMap<std::vector<const clang::ValueDecl*>> declarations_by_symbol(const ParsedProgram& units) {
  llvm::StringMap<std::vector<const clang::ValueDecl*>> symbols;
  for (const auto& unit : units) {
    Declarations found;
    for (const clang::Decl* declaration : unit->context().getTranslationUnitDecl()->decls()) {
      add_if_linked(declaration, found);
      add_names_used_in(declaration->getBody(), found);
    }
    clang::ASTNameGenerator mangler(unit->context().getTranslationUnitDecl()->getASTContext());
    for (const clang::ValueDecl* declaration : found) {
      symbols[mangler.getName(declaration->getMostRecentDecl())].push_back(declaration);
    }
  }
  return symbols;
}

}  // namespace

Linkage::Linkage(const ParsedProgram& units) {
  if (units.size() < 2) return;
  for (const auto& symbol : declarations_by_symbol(units)) {
    const std::vector<const clang::ValueDecl*>& declarations = symbol.second;
    const clang::ValueDecl* strongest = *std::ranges::max_element(declarations, {}, strength_of);
    const Strength strength = strength_of(strongest);
    if (strength == Strength::none) continue;

    const clang::ValueDecl* exported = definition_in_own_unit(strongest);
    const auto is_rival = [&](const clang::ValueDecl* other) {
      return strength_of(other) == strength && !are_alike(definition_in_own_unit(other), exported);
    };
    const bool has_rival = strength != Strength::inline_only && llvm::any_of(declarations, is_rival);
    for (const clang::ValueDecl* declaration : declarations) {
      if (strength_of(declaration) == Strength::inline_only) {
        // The compiler is free to use either the inline definition or the exported one.
        const clang::ValueDecl* own = definition_in_own_unit(declaration);
        linked_[declaration] = {own, strength != Strength::inline_only && (has_rival || !are_alike(own, exported))};
      } else if (strength != Strength::inline_only) {
        linked_[declaration] = {exported, has_rival};
      }
    }
  }
}

Linkage::Resolution Linkage::resolve(const clang::ValueDecl* declaration) const {
  const auto found = linked_.find(declaration->getCanonicalDecl());
  return found != linked_.end() ? found->second : Resolution{definition_in_own_unit(declaration)};
}

const clang::FunctionDecl* Linkage::definition_of(const clang::FunctionDecl* function) const {
  return llvm::dyn_cast_or_null<clang::FunctionDecl>(resolve(function).definition);
}

const clang::VarDecl* Linkage::definition_of(const clang::VarDecl* variable) const {
  return llvm::dyn_cast_or_null<clang::VarDecl>(resolve(variable).definition);
}

}  // namespace clvet::compiler
