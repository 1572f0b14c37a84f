// Holds a translation unit after preprocessing, as a list of tokens that twins are written from.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clvet::compiler {

/// Macros that the driver's compiler predefines, such as FLT_MAX, are not expanded here: the first token of such an
/// expansion holds the macro's name and the others are empty.
struct TokenStream {
  struct Token {
    std::string text;
    std::string directives;  // the #pragma and #undef lines that come before it
  };
  std::vector<Token> tokens;
  llvm::DenseMap<clang::SourceLocation, uint32_t> positions;
  std::map<uint32_t, std::string> compilers_strings;  // These tokens came from __FILE__ or its kin, which are named.

  std::optional<uint32_t> position_of(clang::SourceLocation location) const {
    const auto found = positions.find(location);
    return found == positions.end() ? std::nullopt : std::optional(found->second);
  }
};

}  // namespace clvet::compiler
