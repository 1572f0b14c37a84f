#include "compiler/opencl_c/rewrite/declarations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

namespace clvet::compiler {
namespace {

/// A header runs from the end of the declaration before it up to its body or its semicolon.
TokenRange header_of(const clang::FunctionDecl& function, const SourceText& source) {
  TokenRange range{source.position_of(function.getBeginLoc()), source.position_of(function.getLocation())};
  while (range.begin > 0 && source.token(range.begin - 1) != ";" && source.token(range.begin - 1) != "}") --range.begin;
  if (function.doesThisDeclarationHaveABody()) return {range.begin, source.range_of(function.getBody()).begin};
  while (range.end < source.size() && source.token(range.end) != ";") ++range.end;
  return range;
}

/// The specifiers, which all names share, end at the first name or at a `*` or `(` that belongs to it.
uint32_t end_of_specifiers(TokenRange header, uint32_t first_name, const SourceText& source) {
  uint32_t at = header.begin;
  while (at < first_name && source.token(at) != "*" && source.token(at) != "(") {
    const bool takes_group = source.token(at).starts_with("__attribute") || source.token(at).starts_with("__typeof");
    at = takes_group ? source.after_group(at + 1) : at + 1;
  }
  return at;
}

/// Gives the position of the comma or the semicolon that ends the declarator.
uint32_t end_of_declarator(uint32_t at, TokenRange header, const SourceText& source) {
  for (int depth = 0; at < header.end && (depth > 0 || source.token(at) != ","); ++at) {
    const std::string& token = source.token(at);
    if (token == "(" || token == "[" || token == "{") ++depth;
    if (token == ")" || token == "]" || token == "}") --depth;
  }
  return at;
}

std::vector<Declarator> split_declaration(const std::vector<const clang::DeclaratorDecl*>& names, TokenRange header,
                                          const SourceText& source) {
  if (names.size() == 1) return {{.declared = names[0], .header = header}};
  std::vector<Declarator> declarators;
  const uint32_t first = end_of_specifiers(header, source.position_of(names[0]->getLocation()), source);
  uint32_t begin = first;
  for (const clang::DeclaratorDecl* name : names) {
    Declarator& declarator = declarators.emplace_back(Declarator{.declared = name, .header = header});
    const uint32_t end = end_of_declarator(begin, header, source);
    if (first < begin) declarator.others.push_back({{first, begin}, ""});
    if (end < header.end) declarator.others.push_back({{end, header.end}, ""});
    begin = end + 1;
  }
  return declarators;
}

}  // namespace

std::vector<std::vector<Declarator>> declarations_of(const clang::ASTContext& context, const SourceText& source) {
  const clang::SourceManager& files = context.getSourceManager();
  std::vector<std::vector<const clang::DeclaratorDecl*>> groups;
  for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
    const auto* name = llvm::dyn_cast<clang::DeclaratorDecl>(declaration);
    if (!name || name->isImplicit() || files.isInSystemHeader(files.getExpansionLoc(name->getLocation()))) continue;
    if (groups.empty() || groups.back()[0]->getBeginLoc() != name->getBeginLoc()) groups.emplace_back();
    groups.back().push_back(name);
  }
  std::vector<std::vector<Declarator>> declarations;
  for (const auto& names : groups) {
    const auto function =
        llvm::find_if(names, [](const clang::Decl* name) { return llvm::isa<clang::FunctionDecl>(name); });
    if (function == names.end()) continue;
    declarations.push_back(
        split_declaration(names, header_of(*llvm::cast<clang::FunctionDecl>(*function), source), source));
  }
  return declarations;
}

}  // namespace clvet::compiler
