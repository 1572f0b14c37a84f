#pragma once

#include <clang/Lex/Preprocessor.h>

#include <functional>
#include <string_view>

#include "compiler/opencl_c/frontend/token_stream.hpp"

namespace clvet::compiler {

/// Says whether the source or its options made this definition, rather than the compiler.
bool is_users_macro(const clang::MacroInfo& macro, const clang::SourceManager& sources);

/// Says whether a macro, such as __FILE__, gives a string that each compiler makes up for itself.
bool is_compilers_string(llvm::StringRef name);

/// A feature test such as __has_builtin expands to this macro, which holds the driver's answer.
inline constexpr std::string_view kFeatureTestResult = "__clvet_answer";

/// Gives a function that adds to `stream`. It must be called with each token that the parser is about to get.
std::function<void(const clang::Token&)> record_tokens(clang::Preprocessor& preprocessor, TokenStream& stream);

}  // namespace clvet::compiler
