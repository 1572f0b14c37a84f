#pragma once

#include <clang/Lex/Preprocessor.h>

#include "compiler/opencl_c/frontend/token_stream.hpp"

namespace clvet::compiler {

/// Says whether the source or its options made this definition, rather than the compiler.
bool is_users_macro(const clang::MacroInfo& macro, const clang::SourceManager& sources);

/// Fills `stream` with the tokens that the parser is about to get.
void record_tokens(clang::Preprocessor& preprocessor, TokenStream& stream);

}  // namespace clvet::compiler
