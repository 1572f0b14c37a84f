#include "compiler/opencl_c/rewrite/source_text.hpp"

#include <clang/AST/Expr.h>

#include <algorithm>

#include "compiler/opencl_c/analysis/tree.hpp"

namespace clvet::compiler {
namespace {

/// Gives the statement whose text ends that of a loop, a branch or a labelled statement.
const clang::Stmt* last_statement_of(const clang::Stmt* statement) {
  const bool ends_in_child = llvm::isa<clang::ForStmt, clang::WhileStmt, clang::IfStmt, clang::LabelStmt,
                                       clang::SwitchCase, clang::AttributedStmt>(statement);
  return ends_in_child ? last_statement_of(evaluated_children(statement).back()) : statement;
}

}  // namespace

uint32_t SourceText::position_of(clang::SourceLocation location) const {
  const std::optional<uint32_t> position = stream_.position_of(location);
  if (!position) throw CannotRewrite("part of its code has no place in the source");
  return *position;
}

TokenRange SourceText::range_of(clang::SourceRange source) const {
  TokenRange range{position_of(source.getBegin()), position_of(source.getEnd()) + 1};
  // Clang ends a vector literal of one element, such as (float4)(0), before its last parenthesis.
  int open = 0;
  for (uint32_t at = range.begin; at < size() && (at < range.end || open > 0); ++at) {
    if (token(at) == "(") ++open;
    if (token(at) == ")") --open;
    range.end = std::max(range.end, at + 1);
  }
  return range;
}

TokenRange SourceText::range_of_statement(const clang::Stmt* statement) const {
  TokenRange range = range_of(statement);
  // A closing brace may be that of a compound literal.
  const bool is_open = llvm::isa<clang::Expr, clang::ReturnStmt>(last_statement_of(statement)) ||
                       (token(range.end - 1) != ";" && token(range.end - 1) != "}");
  if (is_open && range.end < size() && token(range.end) == ";") ++range.end;
  return range;
}

uint32_t SourceText::after_group(uint32_t open) const {
  int depth = 0;
  do {
    if (token(open) == "(") ++depth;
    if (token(open) == ")") --depth;
    ++open;
  } while (depth > 0 && open < size());
  return open;
}

std::string SourceText::text(TokenRange range, std::vector<Replacement> replacements) const {
  std::ranges::stable_sort(replacements, {}, [](const Replacement& each) { return each.range.begin; });
  auto next = replacements.begin();
  std::string text;
  for (uint32_t at = range.begin; at < range.end;) {
    const TokenStream::Token& current = stream_.tokens[at];
    if (at != range.begin && !current.directives.empty()) text += "\n" + current.directives;
    // The tree can hold one expression twice, as in a designated range of initialisers.
    while (next != replacements.end() && next->range.begin < at) ++next;
    if (next != replacements.end() && next->range.begin == at) {
      text += next->text + " ";
      at = next->range.end;
      ++next;
      continue;
    }
    text += current.text;
    text += current.text == ";" || current.text == "{" || current.text == "}" ? '\n' : ' ';
    ++at;
  }
  return text;
}

std::string SourceText::lasting_directives(TokenRange range) const {
  std::string text;
  for (uint32_t at = range.begin + 1; at < range.end; ++at) {
    llvm::SmallVector<llvm::StringRef> lines;
    llvm::StringRef(stream_.tokens[at].directives).split(lines, '\n');
    for (const std::string_view line : lines) {
      if (line.starts_with("#undef") || line.starts_with("#pragma OPENCL EXTENSION"))
        text.append("\n").append(line) += '\n';
    }
  }
  return text;
}

}  // namespace clvet::compiler
