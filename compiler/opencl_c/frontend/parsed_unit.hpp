// Runs Clang on one translation unit, set up as the device's own compiler would be.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "common/kernel/helper_protocol.hpp"
#include "compiler/opencl_c/frontend/token_stream.hpp"

namespace clang {
class ASTContext;
class CompilerInstance;
class FrontendAction;
}  // namespace clang

namespace clvet::compiler {

class ParsedUnit {
 public:
  /// Where the options name no language version, takes the first in which the source is valid.
  static std::unique_ptr<ParsedUnit> parse(const TranslationUnit& unit, const HelperRequest& request);

  ParsedUnit(const TranslationUnit& unit, const HelperRequest& request, const std::string& language);
  ~ParsedUnit();

  /// Gives the first error, which is empty when the source is valid.
  const std::string& error() const { return error_; }
  clang::ASTContext& context() const;
  const TokenStream& tokens() const { return tokens_; }
  /// Lists the names that conditionals tested and that the driver may predefine.
  const std::set<std::string>& tested_macros() const { return tested_macros_; }
  std::vector<IncludedFile> included_files() const;

 private:
  std::string error_;
  TokenStream tokens_;
  std::set<std::string> tested_macros_;
  std::unique_ptr<clang::CompilerInstance> compiler_;
  std::unique_ptr<clang::FrontendAction> action_;  // set while the tree is alive
};

/// A linked program has several translation units.
using ParsedProgram = std::vector<std::unique_ptr<ParsedUnit>>;

}  // namespace clvet::compiler
