// Macros must expand as they do in the driver's compiler, which alone knows what it predefines.
#pragma once

#include <string>
#include <vector>

#include "compiler/opencl_c/frontend/inquiry.hpp"
#include "compiler/opencl_c/frontend/token_stream.hpp"
#include "compiler/opencl_c/frontend/unit_options.hpp"

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace clvet::compiler {

/// Gives directives that bring Clang's predefined macros into line with the driver's answers.
std::string macro_directives(const Inquiry& inquiry);

/// Asks about each predefined macro and feature test that the source uses, and each name in an #ifdef or its kin.
void watch_macros(clang::Preprocessor& preprocessor, const UnitOptions& options, const TokenStream& stream,
                  Inquiry& inquiry);

/// Asks whether the driver defines a token, if it is a name that the source has not defined.
void ask_about_name(const clang::Preprocessor& preprocessor, const clang::Token& token, Inquiry& inquiry);
void ask_about_name(const std::string& name, Inquiry& inquiry);

/// Gives the open questions that the next probe is to ask. The names that programs commonly test come with them, since
/// a probe costs the same for one name as for hundreds.
std::vector<Question> questions_for_probe(const Inquiry& inquiry, const DeviceFacts& device);

}  // namespace clvet::compiler
