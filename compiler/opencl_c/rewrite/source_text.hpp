// Gives the preprocessed text of parts of the tree, with or without replacements.
#pragma once

#include <clang/AST/Stmt.h>

#include <string>
#include <vector>

#include "common/kernel/twin_source.hpp"
#include "compiler/opencl_c/frontend/token_stream.hpp"

namespace clvet::compiler {

/// Holds the tokens [begin, end).
struct TokenRange {
  uint32_t begin = 0;
  uint32_t end = 0;
};

struct Replacement {
  TokenRange range;
  std::string text;
};

class SourceText {
 public:
  explicit SourceText(const TokenStream& stream) : stream_(stream) {}

  uint32_t size() const { return stream_.tokens.size(); }
  const std::string& token(uint32_t position) const { return stream_.tokens[position].text; }
  const std::string& directives_before(uint32_t position) const { return stream_.tokens[position].directives; }
  uint32_t position_of(clang::SourceLocation location) const;
  TokenRange range_of(clang::SourceRange range) const;
  TokenRange range_of(const clang::Stmt* node) const { return range_of(node->getSourceRange()); }
  /// The range includes the semicolon that ends the statement.
  TokenRange range_of_statement(const clang::Stmt* statement) const;
  /// Gives the position after the bracket that closes the one at `open`.
  uint32_t after_group(uint32_t open) const;

  /// Directives before the range's first token are left to whoever writes the text around it.
  std::string text(TokenRange range, std::vector<Replacement> replacements = {}) const;
  std::string text(const clang::Stmt* node) const { return text(range_of(node)); }
  /// Gives the directives inside a range whose effect outlasts it.
  std::string lasting_directives(TokenRange range) const;

 private:
  const TokenStream& stream_;
};

}  // namespace clvet::compiler
